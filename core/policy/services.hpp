#pragma once

#include "core/model/experiment.hpp"
#include "core/model/job.hpp"
#include "core/model/settings.hpp"

namespace sandbox {

/// With no image, it is the compose file's of that name, and the rest goes over what that says.
struct ServiceWish {
  std::string name;
  std::optional<std::string> image;
  Environment variables;
  std::vector<std::string> command;
  /// Shell text.
  std::optional<std::string> ready;
};

/// As a shell splits them, but with nothing filled in.
std::vector<std::string> words_of_command(const std::string& text);

/// `service` with what `wish` says of it.
SideService with_wish(SideService service, const ServiceWish& wish);

/// Throws unless `service` may run beside `others`.
void check_service(const SideService& service, const std::vector<SideService>& others,
                   const Experiment& experiment, const Settings& settings);

/// The same for a copy or a replay, which has yet to start it.
SideService unstarted(SideService service);

/// Takes from the image what the service does not say itself.
void settle_with_image(SideService& service, const Entrypoint& image);

/// The job that runs its program.
Job plan_service_job(const SideService& service, const Experiment& experiment);

/// The variables that a job starts with, which are not stored with it.
Launch launch_of(const Job& job, const Experiment& experiment);

}  // namespace sandbox

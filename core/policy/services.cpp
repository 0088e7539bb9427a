#include "core/policy/services.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/bad_argument.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/images.hpp"
#include "core/policy/on_host.hpp"

namespace sandbox {
namespace {

constexpr std::size_t kMostServices = 8;

bool is_host_name(const std::string& name) {
  static const RE2 plain("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");
  return RE2::FullMatch(name, plain) && to_lower(name) != "localhost";
}

void check_ports(const SideService& service, const SideService& other) {
  for (const auto& own : service.ports) {
    for (const auto& theirs : other.ports) {
      for (const auto port : {own.target, own.published}) {
        if (port != theirs.target && port != theirs.published) continue;
        throw bad_argument(
            "services",
            fmt::format("has {} and {}, which both use port {}, and services share one loopback. Leave "
                        "one out, or give it an image and a command or env that choose another port",
                        other.name, service.name, port));
      }
    }
  }
}

}  // namespace

std::vector<std::string> words_of_command(const std::string& text) {
  static const RE2 piece(R"re((?s)(\s+)|'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|(.))re", RE2::Latin1);
  static const RE2 escape(R"(\\(["\\]))", RE2::Latin1);
  std::vector<std::string> words;
  bool is_between = true;
  re2::StringPiece rest(text);
  for (std::string space, single, quoted, escaped, plain;
       RE2::Consume(&rest, piece, &space, &single, &quoted, &escaped, &plain);) {
    const bool begins = std::exchange(is_between, !space.empty());
    if (is_between) continue;
    if (begins) words.emplace_back();
    RE2::GlobalReplace(&quoted, escape, R"(\1)");
    words.back().append(single).append(quoted).append(escaped).append(plain);
  }
  return words;
}

SideService with_wish(SideService service, const ServiceWish& wish) {
  service.name = wish.name;
  if (wish.image && !trim(*wish.image).empty()) service.image = trim(*wish.image);
  for (const auto& [name, value] : wish.variables)
    service.variables.push_back(fmt::format("{}={}", name, value));
  if (!wish.command.empty()) service.command = wish.command;
  if (wish.ready && !trim(*wish.ready).empty()) service.ready = {"/bin/sh", "-c", *wish.ready};
  return service;
}

void check_service(const SideService& service, const std::vector<SideService>& others,
                   const Experiment& experiment, const Settings& settings) {
  if (experiment.is_on_host() || service.image == kHostImage) {
    auto refusal = needs_engine("A service", settings);
    refusal.message += " Or start its program in the sandbox, with keep_running.";
    throw Error(refusal);
  }
  const auto shown = printable(abbreviate(service.name, 80));
  if (!is_host_name(service.name) || !std::ranges::all_of(service.aliases, is_host_name))
    throw bad_argument("services",
                       fmt::format("has '{}', whose name is no host name. Use one such as db", shown));
  if (std::ranges::count(others, service.name, &SideService::name) > 0)
    throw bad_argument("services", fmt::format("has '{}' twice. Leave one out", shown));
  if (others.size() >= kMostServices)
    throw bad_argument(
        "services",
        fmt::format("comes to over {}, with those that they depend on. Leave some out", kMostServices));
  check_image(service.image, settings);
  for (const auto& other : others) check_ports(service, other);
}

SideService unstarted(SideService service) {
  service.container.reset();
  service.job_id.clear();
  if (service.status != ServiceStatus::ended || !service.failure.empty())
    service.status = ServiceStatus::starting;
  service.failure.clear();
  return service;
}

void settle_with_image(SideService& service, const Entrypoint& image) {
  const auto image_command = image.argv.end() - static_cast<std::ptrdiff_t>(image.command_words);
  // Another program, such as a database's client, does not listen where the image's own would.
  const bool runs_own_program =
      !service.entrypoint &&
      (service.command.empty() || service.command.front().starts_with('-') ||
       image_command == image.argv.end() || base_name(service.command.front()) == base_name(*image_command));
  if (!service.entrypoint) {
    service.entrypoint.emplace(image.argv.begin(), image_command);
    if (service.command.empty()) service.command.assign(image_command, image.argv.end());
  }
  append(*service.entrypoint, std::exchange(service.command, {}));
  if (!service.ready) service.ready = image.health_check;
  if (service.workdir.empty()) service.workdir = image.workdir.empty() ? "/" : image.workdir;
  if (!service.ports.empty() || !runs_own_program) return;
  for (const auto port : image.ports) service.ports.push_back({port, port});
}

Job plan_service_job(const SideService& service, const Experiment& experiment) {
  const auto& argv = service.entrypoint.value();
  if (argv.empty()) {
    throw Error(ErrorCode::invalid_image,
                fmt::format("Image '{}' has nothing to run: give the service a command.", service.image));
  }
  return {.id = new_id(kJobPrefix),
          .experiment_id = experiment.id,
          .kind = JobKind::service,
          .command = quote_command(argv),
          .argv = argv,
          .workdir = service.workdir,
          .user = service.container.value().user,
          .service = service.name,
          .is_automatic = true,
          .created_at = current_time()};
}

Launch launch_of(const Job& job, const Experiment& experiment) {
  if (job.service.empty()) return {.project_variables = experiment.environment.variables};
  return {.environment = experiment.service(job.service).variables};
}

}  // namespace sandbox

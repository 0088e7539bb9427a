#include "core/model/experiment.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
#include "core/base/text.hpp"

namespace sandbox {
namespace {

std::vector<ExperimentStatus> legal_targets(ExperimentStatus from) {
  using enum ExperimentStatus;
  switch (from) {
    case creating:
      return {ready, failed, destroyed};
    case ready:
      return {running, completed, failed, cancelled, destroyed};
    case running:
      return {ready, completed, failed, timeout, cancelled, destroyed};
    case completed:
    case failed:
    case timeout:
    case cancelled:
      return {running, destroyed};
    case destroyed:
      break;
  }
  return {};
}

}  // namespace

void move_to(Experiment& experiment, ExperimentStatus target, Timestamp now) {
  using enum ExperimentStatus;
  const auto current = experiment.status;
  if (current == target) return;
  const auto legal = legal_targets(current);
  if (std::ranges::find(legal, target) == legal.end()) {
    std::vector<std::string> allowed;
    std::ranges::transform(legal, std::back_inserter(allowed), name_of<ExperimentStatus>);
    throw Error(
        ErrorCode::invalid_state_transition,
        fmt::format("Experiment {} cannot go from {} to {}. Call get_experiment to see where it stands.",
                    experiment.id, name_of(current), name_of(target)),
        {{"experiment_id", experiment.id},
         {"current", name_of(current)},
         {"requested", name_of(target)},
         {"allowed", allowed}});
  }
  experiment.status = target;
  if (target == destroyed) {
    experiment.destroyed_at = now;
  } else if (target == running) {
    experiment.started_at = experiment.started_at.value_or(now);
  } else if (target == ready && current == creating) {
    experiment.ready_at = now;
  } else {
    experiment.completed_at = now;
  }
}

void require_sandbox(const Experiment& experiment) {
  if (experiment.has_live_sandbox()) return;
  const auto cause =
      experiment.status == ExperimentStatus::destroyed
          ? fmt::format("was destroyed{}", experiment.sandbox ? "; inspect_changes still shows its work" : "")
          : fmt::format("never got a sandbox ({})", experiment.error.value_or("no cause recorded"));
  throw Error(ErrorCode::experiment_destroyed,
              fmt::format("Experiment {} {}. Call create_experiment for a new one.", experiment.id, cause),
              {{"experiment_id", experiment.id}});
}

const SideService& Experiment::service(const std::string& name) const {
  const auto found = std::ranges::find(services, name, &SideService::name);
  if (found != services.end()) return *found;
  std::vector<std::string> names;
  std::ranges::transform(services, std::back_inserter(names), &SideService::name);
  throw bad_argument(
      "service", names.empty() ? "names one, and this experiment has none. Pass services to create_experiment"
                               : "must be one of " + join(names, ", "));
}

ServiceStatus Experiment::status_of(const SideService& service) const {
  if (status == ExperimentStatus::creating) return service.status;
  if (std::ranges::count(lasting_jobs, service.job_id) == 0) return ServiceStatus::ended;
  return is_stopped(current_time()) ? ServiceStatus::stopped : service.status;
}

std::vector<std::string> Experiment::kept_running() const {
  auto ids = lasting_jobs;
  std::erase(ids, entrypoint_job.value_or(""));
  for (const auto& it : services) std::erase(ids, it.job_id);
  return ids;
}

Error experiment_not_found(const std::string& id) {
  const auto shown = abbreviate(id, 80);
  return {ErrorCode::experiment_not_found,
          fmt::format("There is no experiment '{}'. Call list_experiments to see the ids.", shown),
          {{"experiment_id", shown}}};
}

}  // namespace sandbox

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/names.hpp"
#include "core/base/time.hpp"
#include "core/model/host.hpp"
#include "core/model/project_environment.hpp"
#include "core/model/service.hpp"

namespace sandbox {

enum class NetworkMode { none, restricted, enabled, allowlist, downloads };
constexpr auto names_of(NetworkMode /*tag*/) {
  return std::array{"none", "restricted", "enabled", "allowlist", "downloads"};
}

inline bool gives_interface(NetworkMode mode, std::string_view image) {
  return image != kHostImage && (mode == NetworkMode::restricted || mode == NetworkMode::enabled);
}
inline bool goes_through_proxy(NetworkMode mode, std::string_view image) {
  return mode != NetworkMode::none && !gives_interface(mode, image);
}

enum class MountStrategy { copy, read_only_bind };
constexpr auto names_of(MountStrategy /*tag*/) {
  return std::array{"COPY_TO_SANDBOX", "READ_ONLY_BIND_MOUNT"};
}

enum class ExperimentStatus { creating, ready, running, completed, failed, timeout, cancelled, destroyed };
constexpr auto names_of(ExperimentStatus /*tag*/) {
  return std::array{"CREATING", "READY",   "RUNNING",   "COMPLETED",
                    "FAILED",   "TIMEOUT", "CANCELLED", "DESTROYED"};
}

struct Limits {
  double cpu = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t timeout_seconds = 0;
  std::int64_t pids = 0;
};

/// The paths that stayed out of the sandbox for one reason.
struct SkippedPaths {
  std::string reason;
  std::int64_t count = 0;
  std::vector<std::string> examples;
};

/// What became of an experiment's work when its container was removed from outside.
struct Loss {
  /// For every result that shows or applies the changes.
  std::string note;
  /// The saved changes may not be all that the sandbox had.
  bool lacks_work = false;
};

/// How far a destroy has come, so that another server can finish it.
enum class DestroyStep { saving, removing };
constexpr auto names_of(DestroyStep /*tag*/) { return std::array{"saving", "removing"}; }

struct Experiment {
  std::string id;
  std::string project_name;
  std::optional<std::string> project_path;
  std::optional<std::string> objective;
  std::string base_image;
  ExperimentStatus status = ExperimentStatus::creating;
  NetworkMode network_mode = NetworkMode::none;
  MountStrategy mount_strategy = MountStrategy::copy;
  Limits limits;
  std::string workspace_path;
  std::optional<Sandbox> sandbox;
  /// Names only: the values live in the sandbox alone.
  std::vector<std::string> environment_keys;
  std::vector<std::string> setup_commands;
  /// Defaults for jobs. The folder is relative to the workspace.
  std::string workdir;
  std::optional<std::string> test_command;
  /// Who owns the workspace and runs the jobs, if that was asked for. `sandbox` has who it came to be.
  std::optional<std::string> wanted_user;
  /// The job that stands for the image's own service, if that was asked for.
  std::optional<std::string> entrypoint_job;
  /// The ids of those that have not ended.
  std::vector<std::string> lasting_jobs;
  /// The sandbox stops itself when it has been unused this long; zero for never.
  std::chrono::milliseconds idle_limit{};
  /// Until when it runs, and so holds a slot, if it gets no more calls. Nothing if it never stops.
  std::optional<Timestamp> awake_until;
  /// That the sandbox was started again, until a job has passed it on.
  std::optional<std::string> restart_notice;
  std::optional<std::int64_t> files_copied;
  std::vector<SkippedPaths> skipped;
  std::vector<std::string> warnings;
  std::optional<std::string> error;
  Timestamp created_at;
  Timestamp used_at;
  std::optional<Timestamp> ready_at;
  std::optional<Timestamp> started_at;
  std::optional<Timestamp> completed_at;
  std::optional<Timestamp> destroyed_at;
  /// What `run_sandbox` calls it. Such an experiment is destroyed once it has expired and has no run.
  std::optional<std::string> identifier;
  std::optional<Timestamp> expires_at;
  /// Only in `allowlist` and `downloads` mode.
  std::vector<std::string> allowed_hosts;
  /// The snapshot that it started from, and the experiment of which that was taken. A cached environment is
  /// a snapshot too, but makes no parent.
  std::optional<std::string> snapshot_id;
  std::optional<std::string> parent_id;
  std::optional<std::string> replay_of;
  /// Whether the caller or the operator set its timeout. If not, a test run gets the longest that is allowed.
  bool has_chosen_timeout = false;
  /// That the project is one package of a larger repository, whose settings the sandbox lacks.
  std::optional<std::string> root_notice;
  std::optional<Loss> loss;
  std::optional<DestroyStep> destroy_step;
  ProjectEnvironment environment;
  bool wants_history = false;
  /// The request's globs, for the copies of a read-only workspace, which has no baseline to keep them.
  std::vector<std::string> included;
  std::vector<std::string> excluded;
  /// Each comes after those that it depends on.
  std::vector<SideService> services;
  /// The names of those in the project's compose file that were not asked for.
  std::vector<std::string> available_services;

  /// Throws INVALID_ARGUMENT if it has none of that name.
  const SideService& service(const std::string& name) const;
  ServiceStatus status_of(const SideService& service) const;
  /// The lasting jobs that are neither the entrypoint nor a service.
  std::vector<std::string> kept_running() const;
  /// How many of the server's slots it takes while it runs.
  std::int64_t slots() const { return 1 + std::ssize(services); }
  bool is_on_host() const { return base_image == kHostImage; }
  bool has_network_interface() const { return gives_interface(network_mode, base_image); }
  bool has_live_sandbox() const { return sandbox && status != ExperimentStatus::destroyed; }
  bool is_working() const {
    return status == ExperimentStatus::creating || status == ExperimentStatus::running;
  }
  /// Whether it takes commands, whatever the last one came to. A stopped sandbox does.
  bool is_usable() const {
    return has_live_sandbox() && status != ExperimentStatus::creating && !loss && !destroy_step;
  }
  /// Some server has work in flight here, unless it has died.
  bool is_unsettled() const { return is_working() || destroy_step; }
  bool is_stopped(Timestamp now) const {
    return has_live_sandbox() && !loss && !is_working() && awake_until && *awake_until <= now;
  }
  bool is_bind_mounted() const { return project_path && mount_strategy == MountStrategy::read_only_bind; }
  /// A sandbox of `run_sandbox` promises none, and may hold far more than a project.
  bool can_have_patch() const { return !identifier && !is_bind_mounted(); }
};

struct Transition {
  std::optional<ExperimentStatus> from;
  ExperimentStatus to = ExperimentStatus::creating;
  std::optional<std::string> reason;
  Timestamp at;
};

/// Moves to `target` and stamps the time. Staying put changes nothing; an illegal move throws.
void move_to(Experiment& experiment, ExperimentStatus target, Timestamp now);

/// Throws EXPERIMENT_DESTROYED unless there is a sandbox to work in.
void require_sandbox(const Experiment& experiment);
/// The same, unless there has ever been one.
inline void require_history(const Experiment& experiment) {
  if (!experiment.sandbox) require_sandbox(experiment);
}

Error experiment_not_found(const std::string& id);

}  // namespace sandbox

#pragma once

#include "actors/requests/list.hpp"
#include "core/policy/runs.hpp"

// What the run manager takes: runs, and the sandboxes that they name.
namespace sandbox::actors {

struct SubmittedRun {
  /// With its commands' output only if it was awaited and has ended.
  Run run;
  bool was_awaited = false;
};

/// Answers once there is a sandbox, or if asked to, once the run has ended; else at the caller's deadline.
/// Cancelling ends the run.
struct RunSandbox : RunWish {
  using Response = SubmittedRun;
};

struct DeletedSandbox {
  std::string identifier;
  /// False at the caller's deadline; the work goes on.
  bool is_done = true;
};

struct DeleteSandbox {
  using Response = DeletedSandbox;
  std::string identifier;
};

/// At the caller's deadline, the answer has no sandbox yet.
struct RestartSandbox {
  using Response = Experiment;
  std::string identifier;
  std::optional<std::int64_t> ttl_seconds;
};

/// Answers once there are events after this one, or with none after some seconds. A reader asks at its own
/// pace, so a slow one costs nothing.
struct ReadRunEvents {
  using Response = RunEvents;
  std::string id;
  std::int64_t after = 0;
  bool waits = true;
};

using RunRequests = List<RunSandbox, DeleteSandbox, RestartSandbox, ReadRunEvents>;

}  // namespace sandbox::actors

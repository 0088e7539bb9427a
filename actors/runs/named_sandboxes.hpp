#pragma once

#include "actors/framework/line.hpp"

namespace sandbox::actors {

enum class IfAbsent { create, fail };

/// The sandboxes that identifiers name. What is asked of one identifier happens in order, one thing at a
/// time, so that calls which arrive together make one sandbox.
class NamedSandboxes {
 public:
  explicit NamedSandboxes(Actor& self) : self_(self) {}

  /// Yields a running sandbox under today's policy, whose time to live has begun anew.
  Task<Experiment> use(std::string identifier, std::chrono::seconds ttl, IfAbsent if_absent,
                       Caller caller = {});
  Task<Experiment> restart(std::string identifier, std::chrono::seconds ttl, Caller caller);
  Task<> remove(std::string identifier);
  /// Yields whether the sandbox was still due, and has been deleted.
  Task<bool> expire(std::string identifier);

 private:
  struct Queue {
    Line line;
    std::int64_t arrivals = 0;
    /// Why a sandbox could not be made, and the last arrival that was waiting then.
    std::optional<std::pair<Error, std::int64_t>> failure;
  };

  struct Errand {
    std::shared_ptr<Queue> queue;
    Line::Place place;
  };

  Task<Errand> wait_in_line(const std::string& identifier, bool makes_sandbox = false);

  Actor& self_;
  std::map<std::string, std::weak_ptr<Queue>> queues_;
};

}  // namespace sandbox::actors

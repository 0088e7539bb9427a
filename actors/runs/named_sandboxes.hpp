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
  Actor& self_;
  Line line_;
};

}  // namespace sandbox::actors

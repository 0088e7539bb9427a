#pragma once

#include <list>

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

enum class IfAbsent { create, fail };

/// For a container with no record. Its label has only the first expiry, but a guest knows the last, and
/// stops then.
bool has_expired_by_label(const EngineObject& object, Timestamp now);

/// The sandboxes that identifiers name. What is asked of one identifier happens in order, one thing at a
/// time, so that calls which arrive together make one sandbox.
class NamedSandboxes {
 public:
  explicit NamedSandboxes(Actor& self) : self_(self) {}

  /// Yields a running sandbox under today's policy, whose time to live has begun anew.
  Pending<Experiment> use(const std::string& identifier, std::chrono::seconds ttl, IfAbsent if_absent);
  Pending<Experiment> restart(const std::string& identifier, std::chrono::seconds ttl);
  Pending<Done> remove(const std::string& identifier);
  /// Yields whether the sandbox was still due, and has been deleted.
  Pending<bool> expire(const std::string& identifier);

 private:
  struct Errand {
    std::function<void()> begin;
    /// Set if it would only repeat a failed attempt to get the sandbox.
    std::function<void(const Error&)> share_failure;
  };

  template <class T>
  Pending<T> in_order(const std::string& identifier, std::function<void(Reply<T>)> work,
                      bool shares_failure = false);
  void begin_next(const std::string& identifier);

  Actor& self_;
  /// The first of each is under way.
  std::map<std::string, std::list<Errand>> lines_;
};

}  // namespace sandbox::actors

#pragma once

#include <chrono>

#include "guest/system.hpp"

namespace sandbox::guest {

/// Stands in for a cgroup, from outside the sandbox: it looks at the processes, and kills the largest.
class LimitWatch {
 public:
  struct Limits {
    long memory_bytes = 0;
    long tasks = 0;
  };

  /// `guest` is the sandbox's process 1.
  LimitWatch(pid_t guest, Limits limits);

  /// Gives how long the next look can wait.
  std::chrono::milliseconds enforce();
  /// The kernel refuses a fork before that, unless it is old or the user is root.
  bool has_too_many_tasks() const { return tasks_ > 2 * limits_.tasks; }

 private:
  bool has_own_processes();

  pid_t guest_;
  std::string processes_;
  Limits limits_;
  bool is_set_up_ = false;
  long tasks_ = 0;
  long kills_ = 0;
};

}  // namespace sandbox::guest

#pragma once

#include "guest/command.hpp"

namespace sandbox::guest {

/// A shell that starts while the agent thinks, since starting one is much of a quick command's time. It is
/// made like the last command's, and only while nothing else runs, so no command sees it wait.
class WaitingShell {
 public:
  /// The shell, which now runs the script of `request`. Null if there is none that is just as a new one would
  /// be. Either way, the next one is made like `request`.
  std::shared_ptr<Command> take(const wire::Run& request, const Setup& setup);

  /// Has one made like `request` without delay.
  void expect(wire::Run request);

  /// Ends it, and starts no other before the next `take` or `expect`. Call it before anything that looks at
  /// the processes, or changes how commands start.
  void dismiss();

  bool is_waiting() const { return shell_ != nullptr; }

  // The guest's loop drives the rest.
  void tend(const Setup& setup);
  void reaped(pid_t pid, int status, const rusage& usage);
  Clock::time_point next_timer() const { return start_at_; }

 private:
  void start(const Setup& setup);

  std::optional<wire::Run> model_;
  Clock::time_point start_at_ = kNever;
  std::shared_ptr<Command> shell_;
  Descriptor script_pipe_;
  /// All that its start depended on.
  std::string circumstances_;
};

}  // namespace sandbox::guest

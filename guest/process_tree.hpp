#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>

#include "guest/command_setting.hpp"
#include "guest/setup.hpp"
#include "guest/shared/messages.hpp"
#include "guest/terminal.hpp"

namespace sandbox::guest {

/// What to start, and as whom.
struct Launch {
  const wire::Run& request;
  const Setup& setup;
  const Account& account;
  /// Null for a job or a service. A pseudo-terminal takes the place of both outputs.
  const Terminal* terminal;
  /// Unless negative, the script comes later through this, in place of the request's.
  int script_pipe;
};

/// A command and all that it starts. A supervisor process stands between it and the guest and adopts its
/// orphans, so that `setsid` and double forks do not escape a kill.
class ProcessTree {
 public:
  ProcessTree(const Launch& launch, int output, int error_output);

  /// Reaches every process in the tree. From now on the tree ends with its last process, not its first.
  void signal(int number);

  /// Kills and reaps a command that has started nothing.
  void discard();

  std::set<pid_t> members() const;

  /// To be told of each child that the guest reaps. Returns the exit code if that ended the tree.
  /// Throws if the command could not be started at all.
  std::optional<int> reaped(pid_t pid, int status);

 private:
  /// Memory that the guest and the supervisor share.
  struct Shared {
    std::atomic<pid_t> command = 0;
    std::atomic<int> fork_error = 0;
    std::atomic<bool> ending = false;
  };

  [[noreturn]] void supervise(const Launch& launch, const std::string& workdir,
                              const CommandSetting& setting);

  std::shared_ptr<Shared> shared_;
  pid_t supervisor_ = 0;
};

/// Its absolute path. Refuses one that is missing.
std::string find_workdir(const wire::Run& request, const Workspace& workspace);

std::set<pid_t> all_descendants();

/// Kills all that commands have started, since the guest adopts every orphan. A relay is no descendant of it.
void kill_descendants();

struct Lineage {
  char state = 0;
  pid_t parent = 0;
  pid_t session = 0;
  /// Since the machine's start.
  long long start_ticks = 0;
};

/// Nothing if the process is gone.
std::optional<Lineage> lineage_of(pid_t pid);

/// 0 for a process that the engine started; nothing if it is gone.
std::optional<pid_t> parent_of(pid_t pid);

}  // namespace sandbox::guest

#include "guest/process_tree.hpp"

#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <set>

#include <fcntl.h>
#include <grp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "guest/late_script.hpp"
#include "guest/on_host.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

// As shells have it.
constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;

/// `supervisor` may be the guest itself.
std::set<pid_t> processes_under(pid_t supervisor) {
  std::multimap<pid_t, pid_t> children;
  std::vector<pid_t> pending;
  for (const auto& name : names_in("/proc")) {
    const pid_t pid = std::atoi(name.c_str());
    const auto lineage = pid > 0 ? lineage_of(pid) : std::nullopt;
    if (!lineage) continue;
    children.emplace(lineage->parent, pid);
    // The session still marks them if a command has killed its supervisor.
    if (supervisor == 1 ? pid == 1 : lineage->session == supervisor) pending.push_back(pid);
  }
  std::set<pid_t> members;
  while (!pending.empty()) {
    const pid_t pid = pending.back();
    pending.pop_back();
    if (!members.insert(pid).second) continue;
    for (auto [child, end] = children.equal_range(pid); child != end; ++child) {
      pending.push_back(child->second);
    }
  }
  members.erase(supervisor);
  return members;
}

int exit_code(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

[[noreturn]] void refuse_to_fork(int cause) {
  throw Refusal(cause == EAGAIN ? "the sandbox has reached its limit on processes; cancel the jobs that hold "
                                  "them, or create a new experiment"
                                : std::string("cannot start a process: ") + std::strerror(cause));
}

[[noreturn]] void give_up(int code, const std::string& message) {
  write_all(STDERR_FILENO, "sandbox-mcp: " + message + "\n");
  ::_exit(code);
}

[[noreturn]] void give_up_with_errno(const std::string& action) {
  give_up(kCannotExecute, action + ": " + std::strerror(errno));
}

void become(const Account& account) {
  if (account.is_guest()) return;
  if (::setgroups(account.groups.size(), account.groups.data()) != 0 || ::setgid(account.gid) != 0 ||
      ::setuid(account.uid) != 0) {
    give_up_with_errno("cannot switch user");
  }
}

void execute(std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (auto& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  ::execvp(pointers[0], pointers.data());
}

/// A file in memory, unlike a pipe, needs nobody to feed it.
void take_input_from(const std::string& input) {
  const Descriptor file(::memfd_create("stdin", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), input) || ::lseek(file.get(), 0, SEEK_SET) != 0 ||
      ::dup2(file.get(), STDIN_FILENO) < 0) {
    give_up_with_errno("cannot supply the input");
  }
}

/// Returns only where bash cannot do the waiting.
std::string await_script() {
  if (const auto waiting = script_that_waits()) {
    for (const char* bash : kBashPaths) execute({bash, "-c", "--", *waiting});
  }
  return await_late_script();
}

[[noreturn]] void run_command(const Launch& launch, const std::string& workdir,
                              const CommandSetting& setting) {
  const auto& [request, setup, account, terminal, script_pipe] = launch;
  if (terminal == nullptr || !terminal->is_pty()) {
    ::setpgid(0, 0);
  } else if (::setsid() < 0 || ::ioctl(STDIN_FILENO, TIOCSCTTY, 0) != 0) {
    give_up_with_errno("cannot take the terminal");
  }
  if (!request.input.empty()) take_input_from(request.input);
  confine_command_on_host();
  // When memory or processor time runs short, the guest must be the last to suffer.
  write_all(Descriptor(::open("/proc/self/oom_score_adj", O_WRONLY)).get(), "1000");
  ::setpriority(PRIO_PROCESS, 0, 19);
  become(account);
  if (::chdir(workdir.c_str()) != 0) {
    give_up_with_errno("cannot enter " + workdir);
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  setting.apply();

  if (!request.argv.empty()) {
    execute(request.argv);
    const int cause = errno;
    give_up(cause == ENOENT ? kNotFound : kCannotExecute, request.argv[0] + ": " + std::strerror(cause));
  }
  const auto script = script_pipe < 0 ? request.script : await_script();
  const auto try_shell = [&launch, &script](const char* shell) {
    if (launch.terminal != nullptr && script.empty()) execute({shell});
    launch.request.is_login_shell ? execute({shell, "-lc", "--", keeping_path(script)})
                                  : execute({shell, "-c", "--", script});
  };
  for (const char* bash : kBashPaths) try_shell(bash);
  try_shell("/bin/sh");
  give_up(kNotFound,
          terminal != nullptr
              ? "this image has no shell; name a program after --, and each argument as a word of its own"
              : "this image has no shell; pass argv instead of command");
}

void keep_only_own_streams(const Launch& launch, int output, int error_output) {
  const auto* terminal = launch.terminal;
  if (terminal != nullptr) ::dup2(terminal->far_end(), STDIN_FILENO);
  if (terminal != nullptr && terminal->is_pty()) output = error_output = STDIN_FILENO;
  ::dup2(output, STDOUT_FILENO);
  ::dup2(error_output, STDERR_FILENO);
  if (launch.script_pipe < 0) return close_all_after(STDERR_FILENO);
  ::dup2(launch.script_pipe, kLateScriptDescriptor);
  ::fcntl(kLateScriptDescriptor, F_SETFD, 0);
  close_all_after(kLateScriptDescriptor);
}

}  // namespace

std::string find_workdir(const wire::Run& request, const Workspace& workspace) {
  if (request.workdir.starts_with('/')) return request.workdir;
  const auto workdir = workspace.resolve(request.workdir);
  // The workspace is made again if a command removed it.
  const auto if_missing = workdir.empty() ? Workspace::IfMissing::make : Workspace::IfMissing::fail;
  if (!workspace.open_folder(workdir, if_missing)) refuse_with_errno("cannot use workdir '" + workdir + "'");
  return workspace.absolute(workdir);
}

ProcessTree::ProcessTree(const Launch& launch, int output, int error_output) {
  const auto workdir = find_workdir(launch.request, launch.setup.workspace);
  const CommandSetting setting(launch.request, launch.setup, launch.account);
  shared_ = share_with_children<Shared>();
  supervisor_ = ::fork();
  if (supervisor_ < 0) refuse_to_fork(errno);
  if (supervisor_ > 0) return;
  try {
    keep_only_own_streams(launch, output, error_output);
    supervise(launch, workdir, setting);
  } catch (const std::exception& error) {
    // A child must never return into the guest's loop.
    give_up(kCannotExecute, error.what());
  }
}

void ProcessTree::supervise(const Launch& launch, const std::string& workdir, const CommandSetting& setting) {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  ::setsid();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t command = ::fork();
  if (command < 0) {
    shared_->fork_error = errno;
    ::_exit(kCannotExecute);
  }
  if (command == 0) {
    shared_->command = ::getpid();
    // The kill came first, and found nothing to signal.
    if (shared_->ending) ::_exit(128 + SIGTERM);
    run_command(launch, workdir, setting);
  }
  // Then the guest cannot hand a script to a shell that has died.
  if (launch.script_pipe >= 0) ::close(kLateScriptDescriptor);
  int code = 0;
  int status = 0;
  for (pid_t ended = ::wait(&status); ended > 0; ended = ::wait(&status)) {
    if (ended != command) continue;
    code = exit_code(status);
    // A server may leave its first process behind. An entrypoint ends as it would under the engine alone.
    const bool may_go_on = code == 0 && launch.request.is_service && !launch.request.is_entrypoint();
    if (!shared_->ending && !may_go_on) break;
  }
  ::_exit(code);
}

void ProcessTree::signal(int number) {
  shared_->ending = true;
  // Frozen first, or a shell would see its child die and run its next command before its own signal came.
  // The group goes at once, which holds a fork bomb; the walks catch those that have left it.
  const pid_t command = shared_->command;
  if (command > 0) ::kill(-command, SIGSTOP);
  std::set<pid_t> frozen;
  for (int walks_left = 5; walks_left > 0; --walks_left) {
    const auto known = frozen.size();
    for (const pid_t pid : processes_under(supervisor_)) {
      if (frozen.insert(pid).second) ::kill(pid, SIGSTOP);
    }
    if (frozen.size() == known) break;
  }
  for (const pid_t pid : frozen) ::kill(pid, number);
  for (const pid_t pid : frozen) ::kill(pid, SIGCONT);
  // In case a command has stopped it.
  ::kill(supervisor_, SIGCONT);
}

void ProcessTree::discard() {
  shared_->ending = true;
  if (const pid_t command = shared_->command; command > 0) ::kill(command, SIGKILL);
  ::kill(supervisor_, SIGCONT);
  ::waitpid(supervisor_, nullptr, 0);
}

std::optional<int> ProcessTree::reaped(pid_t pid, int status) {
  const pid_t command = shared_->command;
  if (pid != supervisor_ && pid != command) return std::nullopt;
  if (shared_->fork_error != 0) refuse_to_fork(shared_->fork_error);
  const bool supervisor_was_killed = pid == command || WIFSIGNALED(status);
  // Then the command has become the guest's child, and is reaped in its turn.
  if (supervisor_was_killed && pid == supervisor_ && command > 0 && ::kill(command, 0) == 0) {
    return std::nullopt;
  }
  if (supervisor_was_killed && shared_->ending) signal(SIGKILL);
  return exit_code(status);
}

std::set<pid_t> ProcessTree::members() const {
  auto found = processes_under(supervisor_);
  found.insert(supervisor_);
  return found;
}

std::set<pid_t> all_descendants() { return processes_under(1); }

void kill_descendants() {
  // One call freezes all, so that none forks its way past the walk.
  ::kill(-1, SIGSTOP);
  for (const pid_t pid : processes_under(1)) ::kill(pid, SIGKILL);
  ::kill(-1, SIGCONT);
}

std::optional<Lineage> lineage_of(pid_t pid) {
  const auto status = read_small_file("/proc/" + std::to_string(pid) + "/stat");
  // The program's name comes first, and may hold anything.
  const auto name_end = status.rfind(')');
  constexpr const char* kFields =
      ") %c %d %*d %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld";
  Lineage lineage;
  if (name_end == std::string::npos ||
      std::sscanf(&status[name_end], kFields, &lineage.state, &lineage.parent, &lineage.session,
                  &lineage.start_ticks) != 4) {
    return std::nullopt;
  }
  return lineage;
}

std::optional<pid_t> parent_of(pid_t pid) {
  const auto lineage = lineage_of(pid);
  return lineage ? std::optional(lineage->parent) : std::nullopt;
}

}  // namespace sandbox::guest

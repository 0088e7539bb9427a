#include "core/os/child_process.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::os {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// An agent that the child leaves running must not hold an experiment's lock, or a socket to the engine.
/// Returns the flags for `posix_spawn` that this takes.
int close_other_descriptors([[maybe_unused]] posix_spawn_file_actions_t& actions) {
#ifdef __APPLE__
  return POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
  // One call does this from glibc 2.34 on, which is later than a release needs.
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end; !error && entry != end;
       entry.increment(error)) {
    const int number = std::stoi(entry->path().filename());
    if (number > STDERR_FILENO) ::posix_spawn_file_actions_addclose(&actions, number);
  }
  return 0;
#endif
}

}  // namespace

std::string find_program(const Program& program) {
  const auto& name = program.argv.at(0);
  if (name.starts_with('/')) return name;
  if (name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    throw HelperError("is not a program's name");
  }
  const auto folders = program.environment.contains("PATH") ? program.environment.at("PATH") : "";
  for (const auto folder : split(trim(folders), ':')) {
    // A relative entry would run a file of the project that the server was started in.
    if (!folder.starts_with('/')) continue;
    auto path = join_path(folder, name);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0) return path;
  }
  throw HelperError("is not on the server's PATH");
}

HelperError not_started(int error) {
  return HelperError{fmt::format("could not be started ({})", std::generic_category().message(error))};
}

ChildProcess::ChildProcess(const Program& program, int input, int output, std::optional<int> errors) {
  auto arguments = program.argv;
  arguments.front() = find_program(program);
  std::vector<std::string> variables;
  variables.reserve(program.environment.size());
  for (const auto& [name, value] : program.environment)
    variables.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  errors ? ::posix_spawn_file_actions_adddup2(&actions, *errors, STDERR_FILENO)
         : ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int flags =
      close_other_descriptors(actions) | POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  ::posix_spawn_file_actions_addchdir_np(&actions, "/");

  posix_spawnattr_t attributes;
  sigset_t signals;
  ::posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, static_cast<short>(flags));

  const int error = ::posix_spawn(&pid_, arguments.front().c_str(), &actions, &attributes,
                                  pointers_to(arguments).data(), pointers_to(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw not_started(error);
}

ChildProcess::~ChildProcess() {
  if (has_ended_) return;
  ::kill(-pid_, SIGKILL);
  await_end();
}

void ChildProcess::await_end() {
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
  has_ended_ = true;
}

std::optional<int> ChildProcess::exit_code() {
  int status = 0;
  // This fails, and the status reads as 0, if whoever started the server left SIGCHLD ignored.
  has_ended_ = ::waitpid(pid_, &status, WNOHANG) != 0;
  if (!has_ended_) return std::nullopt;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace sandbox::os

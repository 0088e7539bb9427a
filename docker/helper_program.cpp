#include "docker/helper_program.hpp"

#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "docker/client_config.hpp"
#include "guest/descriptor.hpp"

namespace sandbox::docker {
namespace {

HelperError not_started(int error) {
  return HelperError{fmt::format("could not be started ({})", std::generic_category().message(error))};
}

std::string find_program(const std::string& name, const Settings& settings) {
  if (name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    throw HelperError("is not a program's name");
  }
  const auto folders = variable(settings, "PATH");
  for (const auto folder : split(folders, ':')) {
    // A relative entry would run a file of the project that the server was started in.
    if (!folder.starts_with('/')) continue;
    auto path = join_path(folder, name);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0) return path;
  }
  throw HelperError("is not on the server's PATH");
}

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw not_started(errno);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  Descriptor reader;
  Descriptor writer;
};

pid_t spawn(std::string path, std::string argument, const Environment& environment, int input, int output) {
  std::vector<std::string> assignments;
  for (const auto& [name, value] : environment) assignments.push_back(fmt::format("{}={}", name, value));
  std::vector<char*> variables(assignments.size() + 1);
  std::ranges::transform(assignments, variables.begin(), [](std::string& text) { return text.data(); });
  const std::array<char*, 3> arguments{path.data(), argument.data(), nullptr};

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  // An agent that it leaves running must not hold an experiment's lock, or a socket to the engine.
  ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  ::posix_spawn_file_actions_addchdir_np(&actions, "/");

  posix_spawnattr_t attributes;
  sigset_t signals;
  ::posix_spawnattr_init(&attributes);
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error =
      ::posix_spawn(&pid, path.c_str(), &actions, &attributes, arguments.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw not_started(error);
  return pid;
}

/// Kills the process group unless its leader was seen to end.
class Child {
 public:
  explicit Child(pid_t pid) : pid_(pid) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (has_ended_) return;
    ::kill(-pid_, SIGKILL);
    while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  std::optional<int> exit_code() {
    int status = 0;
    // This fails, and the status reads as 0, if whoever started the server left SIGCHLD ignored.
    has_ended_ = ::waitpid(pid_, &status, WNOHANG) != 0;
    if (!has_ended_) return std::nullopt;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

 private:
  pid_t pid_;
  bool has_ended_ = false;
};

}  // namespace

HelperResult run_helper(const HelperCall& call, const Settings& settings) {
  const auto path = find_program(call.program, settings);
  Pipe input;
  Pipe output;
  if (!write_all(input.writer.get(), call.input)) throw not_started(errno);
  input.writer = {};
  ::fcntl(output.reader.get(), F_SETFL, O_NONBLOCK);
  Child child(spawn(path, call.argument, settings.environment, input.reader.get(), output.writer.get()));

  const auto deadline = std::chrono::steady_clock::now() + call.timeout;
  std::string text;
  // Its exit is what counts, not the end of its output, which an agent that it started may hold open.
  while (true) {
    const auto exit_code = child.exit_code();
    read_all(output.reader.get(), [&](std::string_view bytes) {
      if (text.append(bytes).size() <= call.max_output_bytes) return;
      throw HelperError("printed more than " +
                        format_byte_size(static_cast<std::int64_t>(call.max_output_bytes)));
    });
    if (exit_code) return {*exit_code, std::move(text)};
    if (std::chrono::steady_clock::now() >= deadline) {
      throw HelperError(
          fmt::format("gave no answer within {} s", std::chrono::duration<double>(call.timeout).count()));
    }
    constexpr int kLookAgainMs = 10;
    pollfd readable{.fd = output.reader.get(), .events = POLLIN};
    ::poll(&readable, 1, kLookAgainMs);
  }
}

}  // namespace sandbox::docker

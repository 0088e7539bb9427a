#include "guest/login_shell.hpp"

#include <csignal>
#include <set>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// Bash reads `.bashrc` only when it is interactive and no login shell, and most images' return early
/// otherwise. Functions and aliases from those files must not stand in for the builtins.
constexpr const char* kAskBash = R"sh(HISTFILE=; [ -r ~/.bashrc ] && . ~/.bashrc
IFS=$'\n'; for name in $(builtin compgen -e); do builtin printf '%s=%s\0' "$name" "${!name}"; done >&9)sh";
constexpr const char* kAskSh = R"sh(printf 'PATH=%s' "$PATH" >&9)sh";
constexpr int kAnswerDescriptor = 9;
/// A version manager takes a second or so to start.
constexpr std::chrono::seconds kPatience{5};

/// Changes whenever a start-up file does. Empty if there is none.
std::string stamp_start_up_files(const std::string& home) {
  std::string stamp;
  const auto add = [&](const std::string& path) {
    struct stat file{};
    if (::stat(path.c_str(), &file) != 0) return;
    stamp += wire::encode(path, file.st_size, nanoseconds(file.st_ctim));
  };
  for (const char* path : {"/etc/profile", "/etc/bash.bashrc"}) add(path);
  for (const char* name : {"/.bash_profile", "/.bash_login", "/.profile", "/.bashrc"}) add(home + name);
  for (const auto& name : names_in("/etc/profile.d")) {
    if (name[0] != '.') add("/etc/profile.d/" + name);
  }
  // The usual profiles add these to the PATH only once they exist.
  for (const char* name : {"/bin", "/.local/bin"}) {
    if (!stamp.empty() && ::access((home + name).c_str(), F_OK) == 0) stamp += name;
  }
  return stamp;
}

[[noreturn]] void become_login_shell(int answer) {
  // An interactive shell would take a person's terminal.
  ::setsid();
  ::dup2(answer, kAnswerDescriptor);
  const int nowhere = ::open("/dev/null", O_RDWR);
  if (nowhere < 0) ::_exit(1);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
  // What start-up files write must not land in the workspace.
  if (::chdir("/") != 0) ::_exit(1);
  for (const char* bash : kBashPaths) ::execl(bash, bash, "--noediting", "-ilc", kAskBash, nullptr);
  // Not every sh reads `.bashrc`, or can.
  ::execl("/bin/sh", "/bin/sh", "-lc", kAskSh, nullptr);
  ::_exit(1);
}

/// Nothing if no shell could be started just now.
std::optional<std::string> ask_login_shell() {
  const Descriptor answer(::memfd_create("login", MFD_CLOEXEC));
  const pid_t shell = answer ? ::fork() : -1;
  if (shell < 0) return std::nullopt;
  if (shell == 0) become_login_shell(answer.get());

  sigset_t child_ended;
  sigset_t before;
  ::sigemptyset(&child_ended);
  ::sigaddset(&child_ended, SIGCHLD);
  ::sigprocmask(SIG_BLOCK, &child_ended, &before);
  const timespec pause{.tv_nsec = 100'000'000};
  for (const auto deadline = Clock::now() + kPatience; ::waitpid(shell, nullptr, WNOHANG) == 0;) {
    if (Clock::now() > deadline) ::kill(-shell, SIGKILL);
    ::sigtimedwait(&child_ended, nullptr, &pause);
  }
  ::sigprocmask(SIG_SETMASK, &before, nullptr);

  std::string text;
  ::lseek(answer.get(), 0, SEEK_SET);
  read_all(answer.get(), [&](std::string_view bytes) { text += bytes; });
  return text;
}

Variables parse_exported(std::string text) {
  // These describe the shell that was asked, and no tool.
  static const std::set<std::string_view> own{
      "_", "SHLVL", "PWD", "OLDPWD", "PS1", "PS2", "TERM", "HOME", "HISTFILE", "LS_COLORS", "PROMPT_COMMAND"};
  Variables variables;
  while (!text.empty()) {
    const auto variable = take_until('\0', text);
    if (!own.contains(variable.substr(0, variable.find('=')))) set_variable(variables, variable);
  }
  return variables;
}

}  // namespace

std::shared_ptr<LoginVariables> LoginVariables::of(uid_t user, const Variables& given, bool may_be_stale) {
  static std::map<std::pair<uid_t, std::string>, std::pair<std::string, std::shared_ptr<LoginVariables>>> all;
  const auto home = value_of(given, "HOME");
  auto stamp = stamp_start_up_files(home);
  if (stamp.empty()) return nullptr;
  for (const auto& [name, value] : given) stamp += wire::encode(name, value);
  auto& [known_stamp, variables] = all[{user, home}];
  if (stamp == known_stamp || (may_be_stale && variables && variables->known_answer())) return variables;
  variables = share_with_children<LoginVariables>();
  known_stamp = std::move(stamp);
  return variables;
}

std::optional<std::string_view> LoginVariables::known_answer() const {
  if (state_ != State::known) return std::nullopt;
  return std::string_view(text_.data(), std::min(size_, text_.size()));
}

Variables LoginVariables::get() {
  if (const auto known = known_answer()) return parse_exported(std::string(*known));
  const auto answer = ask_login_shell();
  auto expected = State::unknown;
  // Commands that start together all ask, and the first keeps its answer.
  if (answer && answer->size() <= text_.size() && state_.compare_exchange_strong(expected, State::filling)) {
    size_ = answer->copy(text_.data(), text_.size());
    state_ = State::known;
  }
  return parse_exported(answer.value_or(""));
}

}  // namespace sandbox::guest

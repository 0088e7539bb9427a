#include "guest/waiting_shell.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "guest/late_script.hpp"

namespace sandbox::guest {
namespace {

/// The last command's answer goes first.
constexpr std::chrono::milliseconds kDelay{5};

bool is_ordinary(const wire::Run& request) {
  return request.argv.empty() && request.input.empty() && request.user.empty() && !request.is_service &&
         !request.is_test_run && !request.is_login_shell && !request.date_precisely;
}

/// Empty if something would have to be done first, such as asking a login shell.
std::string circumstances_of(const wire::Run& request, const Setup& setup) {
  const auto setting = CommandSetting(request, setup, setup.workspace.owner()).describe();
  struct stat folder{};
  // Only a command may make the workspace again.
  if (!setup.workspace.open_folder("")) return "";
  if (!setting || ::stat(find_workdir(request, setup.workspace).c_str(), &folder) != 0) return "";
  return wire::encode(*setting, request.workdir, folder.st_dev, folder.st_ino, folder.st_mode);
}

}  // namespace

std::shared_ptr<Command> WaitingShell::take(const wire::Run& request, const Setup& setup) {
  const bool can_serve = is_ordinary(request);
  std::shared_ptr<Command> taken;
  const auto late = can_serve ? as_late_script(request.script) : std::nullopt;
  if (late && shell_ && circumstances_ == circumstances_of(request, setup)) {
    shell_->note_start(setup);
    if (write_all(script_pipe_.get(), *late)) taken = std::move(shell_);
  }
  dismiss();
  if (late) model_ = request;
  return taken;
}

void WaitingShell::expect(wire::Run request) {
  if (!is_ordinary(request)) return;
  model_ = std::move(request);
  start_at_ = Clock::now();
}

void WaitingShell::dismiss() {
  model_.reset();
  start_at_ = kNever;
  script_pipe_ = Descriptor();
  if (const auto shell = std::exchange(shell_, nullptr)) shell->discard();
}

void WaitingShell::tend(const Setup& setup) {
  if (!model_ || has_children()) {
    start_at_ = kNever;
  } else if (start_at_ == kNever) {
    start_at_ = Clock::now() + kDelay;
  } else if (start_at_ <= Clock::now()) {
    start(setup);
    model_.reset();
    start_at_ = kNever;
  }
}

void WaitingShell::start(const Setup& setup) try {
  circumstances_ = circumstances_of(*model_, setup);
  std::array<int, 2> ends{};
  if (circumstances_.empty() || ::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor reader(ends[0]);
  script_pipe_ = Descriptor(ends[1]);
  shell_ = std::make_shared<Command>(*model_, setup, std::nullopt, Command::Typist::agent, reader.get());
} catch (const std::exception&) {
  // The next command meets the same fault, and reports it.
  dismiss();
}

void WaitingShell::reaped(pid_t pid, int status, const rusage& usage) {
  if (!shell_) return;
  shell_->reaped(pid, status, usage);
  if (shell_->has_ended()) dismiss();
}

}  // namespace sandbox::guest

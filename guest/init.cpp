#include <algorithm>
#include <csignal>
#include <list>

#include <fcntl.h>
#include <malloc.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "guest/doorway.hpp"
#include "guest/link.hpp"
#include "guest/on_host.hpp"
#include "guest/roles.hpp"
#include "guest/work_keeper.hpp"

namespace sandbox::guest {
namespace {

Descriptor watch_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::sigaddset(&signals, SIGTERM);
  // A command may close its input.
  ::sigaddset(&signals, SIGPIPE);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(::signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
}

class Init {
 public:
  explicit Init(std::chrono::milliseconds patience) : patience_(patience) {}

  Ending run() {
    for (bool busy = false; !asked_to_stop_;) {
      const bool was_in_use = is_in_use();
      wait_for_events(busy ? Clock::now() : was_in_use ? kNever : idle_at());
      keeper_.note_channels(!links_.empty());
      state_.relays.clear();
      for (const auto& link : links_) state_.relays.push_back(link.relay_process());
      for (auto& link : links_) link.receive();
      if (was_in_use || is_in_use()) last_used_ = Clock::now();
      if (Clock::now() >= idle_at() || has_lost_sandbox()) break;
      tend_commands();
      state_.starts.tend();
      if (state_.setup) state_.setup->network.resolver().tend();
      busy = false;
      for (auto& link : links_) busy = link.send() || busy;
      if (state_.is_leaving) ::_exit(0);
      links_.remove_if(std::mem_fn(&Link::is_closed));
      if (links_.empty()) state_.waiting_shell.dismiss();
      if (state_.setup) use_spare_time(*state_.setup);
      keeper_.note_channels(!links_.empty());
      if (state_.is_spare && links_.empty()) break;
    }
    state_.waiting_shell.dismiss();
    stop_services();
    keeper_.copy_before_stopping();
    return asked_to_stop_ ? Ending::asked_to_stop : Ending::idle;
  }

 private:
  enum class Kind { job, service };

  bool is_running(Kind kind) const {
    return std::ranges::any_of(state_.commands, [kind](const auto& entry) {
      return !entry.second->has_ended() && entry.second->is_service() == (kind == Kind::service);
    });
  }

  bool is_in_use() const {
    return state_.is_spare || is_running(Kind::job) || std::ranges::any_of(links_, &Link::keeps_awake);
  }

  Clock::time_point idle_at() const {
    const auto limit = state_.setup ? state_.setup->idle_limit : patience_;
    return limit.count() == 0 ? kNever : last_used_ + limit;
  }

  bool has_lost_sandbox() {
    pollfd ended{.fd = sandbox_.get(), .events = POLLIN};
    if (!is_beside_sandbox() || (sandbox_ && ::poll(&ended, 1, 0) == 0)) return false;
    sandbox_ = hold_on_to_sandbox();
    return !sandbox_;
  }

  /// Calls go first, also those that follow at once.
  Clock::time_point watching_due() const {
    constexpr std::chrono::milliseconds kLull{10};
    return state_.quiet_folders.has_wishes() && !is_in_use() ? last_used_ + kLull : kNever;
  }

  void use_spare_time(const Setup& setup) {
    if (watching_due() <= Clock::now()) state_.quiet_folders.tend(setup.workspace, state_.is_alone());
    state_.waiting_shell.tend(setup);
  }

  void tend_commands() {
    for (const auto& [id, command] : state_.commands) command->tend();
    std::erase_if(state_.commands, [](const auto& entry) { return entry.second->can_be_forgotten(); });
  }

  /// Lets a database close its files. Unobserved, since the service is only paused until the next start.
  void stop_services() {
    const std::chrono::seconds grace{is_beside_sandbox() ? 10 : 3};
    sandbox_ = {};
    doorway_.close();
    links_.clear();
    state_.starts = {};
    if (state_.setup) state_.setup->network.resolver().stop();
    for (const auto& [id, command] : state_.commands) {
      if (command->is_service()) command->stop(SIGTERM, grace);
    }
    for (const auto deadline = Clock::now() + grace; is_running(Kind::service) && Clock::now() < deadline;) {
      wait_for_events(deadline);
      tend_commands();
    }
  }

  void wait_for_events(Clock::time_point wake_at) {
    std::vector<pollfd> watched{{.fd = signals_.get(), .events = POLLIN}};
    doorway_.watch(watched);
    for (const auto& link : links_) link.watch(watched);
    state_.starts.watch(watched);
    if (sandbox_) watched.push_back({.fd = sandbox_.get(), .events = POLLIN});
    wake_at = std::min(
        {wake_at, state_.waiting_shell.next_timer(), watching_due(), Clock::now() + std::chrono::hours(1)});
    for (const auto& [id, command] : state_.commands) {
      command->watch(watched);
      wake_at = std::min(wake_at, command->next_timer());
    }
    if (state_.setup) {
      const auto& resolver = state_.setup->network.resolver();
      resolver.watch(watched);
      wake_at = std::min(wake_at, resolver.next_timer());
    }
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(wake_at - Clock::now());
    ::poll(watched.data(), watched.size(), std::max(0, static_cast<int>(timeout.count())));
    if (watched[1].revents != 0) doorway_.accept_caller();
    for (auto& passage : doorway_.admit()) links_.emplace_back(std::move(passage), state_);
    if (watched[0].revents != 0) take_signals();
  }

  void take_signals() {
    signalfd_siginfo signal{};
    while (::read(signals_.get(), &signal, sizeof signal) > 0) {
      // A sender outside the sandbox shows as process 0.
      asked_to_stop_ |= signal.ssi_signo == SIGTERM && signal.ssi_pid == 0 && signal.ssi_code == SI_USER;
    }
    int status = 0;
    rusage usage{};
    for (pid_t pid = 0; (pid = ::wait4(-1, &status, WNOHANG, &usage)) > 0;) {
      for (const auto& [id, command] : state_.commands) command->reaped(pid, status, usage);
      state_.waiting_shell.reaped(pid, status, usage);
      keeper_.reaped(pid);
    }
    for (auto& link : links_) link.close_if_relay_is_dying();
  }

  std::chrono::milliseconds patience_;
  Doorway doorway_;
  Descriptor sandbox_ = is_beside_sandbox() ? hold_on_to_sandbox() : Descriptor();
  Descriptor signals_ = watch_signals();
  GuestState state_;
  std::list<Link> links_;
  WorkKeeper keeper_{state_};
  Clock::time_point last_used_ = Clock::now();
  bool asked_to_stop_ = false;
};

}  // namespace

Ending run_init(std::chrono::milliseconds patience) {
  ::umask(022);
  // Otherwise each large chunk's memory goes back to the kernel, and is faulted in again for the next.
  ::mallopt(M_MMAP_THRESHOLD, 2 * wire::kMaxPayloadBytes);
  ::mallopt(M_TRIM_THRESHOLD, 4 * wire::kMaxPayloadBytes);
  ::mallopt(M_ARENA_MAX, 1);
  repair_root();
  Init init(patience);
  if (const Descriptor null{::open("/dev/null", O_RDONLY | O_CLOEXEC)}) {
    // Commands inherit this as their input.
    ::dup2(null.get(), STDIN_FILENO);
    // That is a file outside the sandbox, for a failure to start.
    if (is_on_host()) ::dup2(null.get(), STDERR_FILENO);
  }
  return init.run();
}

}  // namespace sandbox::guest

#include "guest/init.hpp"

#include <algorithm>
#include <csignal>
#include <list>

#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "guest/link.hpp"

namespace sandbox::guest {
namespace {

Descriptor listen_for_relays() {
  Descriptor listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const SocketAddress address;
  if (!listener || ::bind(listener.get(), address.get(), sizeof address.address) != 0 ||
      ::listen(listener.get(), 64) != 0) {
    refuse_with_errno("cannot listen");
  }
  return listener;
}

Descriptor watch_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::sigaddset(&signals, SIGTERM);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(::signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
}

/// Commands can reach the socket too. Only a process that the engine started has no parent in here.
bool is_relay(const Descriptor& peer) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  return ::getsockopt(peer.get(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) == 0 &&
         credentials.uid == ::getuid() && parent_of(credentials.pid) == 0;
}

class Init {
 public:
  void run() {
    for (bool busy = false; !asked_to_stop_;) {
      wait_for_events(busy);
      for (auto& link : links_) link.receive();
      for (const auto& [id, command] : state_.commands) {
        command->read_pipes();
        command->fire_timers();
      }
      busy = false;
      for (auto& link : links_) busy = link.send() || busy;
      links_.remove_if(std::mem_fn(&Link::is_closed));
      std::erase_if(state_.commands, [](const auto& entry) { return entry.second->can_be_forgotten(); });
    }
  }

 private:
  void wait_for_events(bool busy) {
    std::vector<pollfd> watched{{.fd = listener_.get(), .events = POLLIN},
                                {.fd = signals_.get(), .events = POLLIN}};
    for (const auto& link : links_) watched.push_back(link.watch());
    auto wake_at = busy ? Clock::now() : Clock::now() + std::chrono::hours(1);
    for (const auto& [id, command] : state_.commands) {
      command->watch(watched);
      wake_at = std::min(wake_at, command->next_timer().value_or(wake_at));
    }
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(wake_at - Clock::now());
    ::poll(watched.data(), watched.size(), std::max(0, static_cast<int>(timeout.count())));
    if (watched[0].revents != 0) accept_relay();
    if (watched[1].revents != 0) take_signals();
  }

  void accept_relay() {
    Descriptor peer(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (peer && is_relay(peer)) links_.emplace_back(std::move(peer), state_);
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
    }
  }

  Descriptor listener_ = listen_for_relays();
  Descriptor signals_ = watch_signals();
  GuestState state_;
  std::list<Link> links_;
  bool asked_to_stop_ = false;
};

}  // namespace

void run_init() {
  ::umask(022);
  repair_root();
  // Commands inherit this as their input.
  if (const Descriptor null{::open("/dev/null", O_RDONLY | O_CLOEXEC)}) ::dup2(null.get(), STDIN_FILENO);
  Init().run();
}

}  // namespace sandbox::guest

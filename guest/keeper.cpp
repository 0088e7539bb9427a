#include "guest/keeper.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include <fcntl.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "guest/early_binds.hpp"
#include "guest/limit_watch.hpp"
#include "guest/shared/keeper.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

struct Pipe {
  Pipe() {
    constexpr int kAboveThoseHandedDown = 10;
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) refuse_with_errno("cannot make a pipe");
    reader = Descriptor(::fcntl(Descriptor(ends[0]).get(), F_DUPFD_CLOEXEC, kAboveThoseHandedDown));
    writer = Descriptor(::fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, kAboveThoseHandedDown));
  }

  Descriptor reader;
  Descriptor writer;
};

void close_standard_stream(int stream) {
  if (const Descriptor nothing{::open("/dev/null", O_RDWR | O_CLOEXEC)}) ::dup2(nothing.get(), stream);
}

/// The guest has no capability, and must listen on the ports of a name server and of allowed hosts.
void open_low_ports(pid_t guest) {
  const pid_t helper = ::fork();
  if (helper > 0) ::waitpid(helper, nullptr, 0);
  if (helper != 0) return;
  const Descriptor network(::open(("/proc/" + std::to_string(guest) + "/ns/net").c_str(), O_RDONLY));
  const Descriptor owner(::ioctl(network.get(), NS_GET_USERNS));
  // Only once it is inside, or this would be the machine's own setting.
  if (::setns(owner.get(), CLONE_NEWUSER) == 0 && ::setns(network.get(), CLONE_NEWNET) == 0)
    write_setting("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
  ::_exit(0);
}

class Keeper {
 public:
  explicit Keeper(std::span<char* const> words)
      : limits_{std::atol(words[1]), std::atol(words[2])}, cgroup_(words[3]) {
    if (::chdir(words[0]) != 0) refuse_with_errno("cannot enter the sandbox's folder");
    ::mkfifo(keeper::kStopPipe, 0600);
    stop_requests_ = Descriptor(::open(keeper::kStopPipe, O_RDWR | O_NONBLOCK | O_CLOEXEC));
    // Where that fails, as under Ubuntu's AppArmor rule, bubblewrap does all, and says what is wrong.
    if (!start(words.subspan(4), Binds::ahead)) start(words.subspan(4), Binds::by_bubblewrap);
    close_standard_stream(STDIN_FILENO);
  }

  void keep() {
    auto cause = watch();
    // Its process 1 takes all the others along, and bubblewrap waits for that.
    if (!cause.empty() && guest_ > 0) ::kill(guest_, SIGKILL);
    int status = 0;
    ::waitpid(bubblewrap_, &status, 0);
    const int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (cause.empty()) {
      cause = code == wire::kIdleExitCode ? "it had stopped after being idle"
                                          : "it had stopped with exit code " + std::to_string(code);
    }
    publish_file(keeper::kCauseFile, cause);
    if (!cgroup_.empty()) ::rmdir(cgroup_.c_str());
  }

 private:
  enum class Binds { ahead, by_bubblewrap };

  /// Gives false if the binds could not be made ahead.
  bool start(std::span<char* const> program, Binds binds) {
    constexpr int kNotBound = 125;
    Pipe info;
    Pipe block;
    bubblewrap_ = ::fork();
    if (bubblewrap_ < 0) refuse_with_errno("cannot start a process");
    if (bubblewrap_ == 0) {
      if (!cgroup_.empty() && !write_setting(cgroup_ + "/cgroup.procs", "0"))
        refuse_with_errno("cannot join the cgroup " + cgroup_);
      close_standard_stream(STDOUT_FILENO);
      ::dup2(info.writer.get(), keeper::kInfoDescriptor);
      ::dup2(block.reader.get(), keeper::kBlockDescriptor);
      const auto rest = binds == Binds::ahead ? bind_ahead_of(program) : std::vector<char*>();
      if (binds == Binds::ahead && rest.empty()) ::_exit(kNotBound);
      ::execv(program[0], rest.empty() ? program.data() : rest.data());
      refuse_with_errno(std::string("cannot start ") + program[0]);
    }
    info.writer = Descriptor();
    ended_ = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, bubblewrap_, 0)));
    std::string told;
    for (std::string more = " "; !more.empty() && told.find('}') == std::string::npos; told += more)
      more = read_some(info.reader.get(), 4096);
    std::sscanf(told.c_str(), R"( { "child-pid": %d)", &guest_);
    siginfo_t end{};
    if (binds == Binds::ahead && told.empty() &&
        ::waitid(P_PID, static_cast<id_t>(bubblewrap_), &end, WEXITED | WNOWAIT) == 0 &&
        end.si_status == kNotBound) {
      ::waitpid(bubblewrap_, nullptr, 0);
      return false;
    }
    if (guest_ > 0) open_low_ports(guest_);
    // The guest starts once `block` has closed, and bubblewrap may have more to tell.
    told_ = std::move(info.reader);
    return true;
  }

  /// Gives why the sandbox must be killed, or nothing once it has ended.
  std::string watch() {
    if (guest_ <= 0) return "";
    LimitWatch limits(guest_, limits_);
    for (std::chrono::milliseconds pause{10};;) {
      std::array<pollfd, 2> events{
          {{.fd = ended_.get(), .events = POLLIN}, {.fd = stop_requests_.get(), .events = POLLIN}}};
      ::poll(events.data(), events.size(), static_cast<int>(pause.count()));
      siginfo_t end{};
      if (::waitid(P_PID, static_cast<id_t>(bubblewrap_), &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
          end.si_pid != 0)
        return "";
      struct stat lock{};
      if (events[1].revents != 0 || ::fstat(STDOUT_FILENO, &lock) != 0 || lock.st_nlink == 0)
        return "it was stopped";
      pause = cgroup_.empty() ? limits.enforce() : std::chrono::seconds(1);
      if (limits.has_too_many_tasks()) return "it had gone past its limit on processes";
    }
  }

  LimitWatch::Limits limits_;
  std::string cgroup_;
  Descriptor stop_requests_;
  pid_t bubblewrap_ = 0;
  Descriptor told_;
  Descriptor ended_;
  pid_t guest_ = 0;
};

}  // namespace

void run_keeper(std::span<char* const> words) {
  const pid_t keeper = ::fork();
  if (keeper < 0) refuse_with_errno("cannot start a process");
  if (keeper == 0) Keeper(words).keep();
}

void mount_overlays(std::span<char* const> words) {
  constexpr std::size_t kWordsOfEach = 5;
  for (; words.size() > kWordsOfEach && std::strcmp(words[0], "--") != 0;
       words = words.subspan(kWordsOfEach)) {
    // By descriptors, since the options have no room for a comma or a colon.
    std::vector<Descriptor> folders;
    const auto name = [&](std::size_t index) {
      return "/proc/self/fd/" +
             std::to_string(folders.emplace_back(::open(words[index], O_PATH | O_CLOEXEC)).get());
    };
    const auto options =
        "userxattr,lowerdir=" + name(0) + ":" + name(1) + ",upperdir=" + name(2) + ",workdir=" + name(3);
    if (::mount("overlay", words[4], "overlay", MS_NOSUID | MS_NODEV, options.c_str()) != 0)
      refuse_with_errno(std::string("cannot mount an overlay on ") + words[1]);
  }
  ::execv(words[1], &words[1]);
  refuse_with_errno(std::string("cannot start ") + words[1]);
}

}  // namespace sandbox::guest

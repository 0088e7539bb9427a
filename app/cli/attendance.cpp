#include "app/cli/attendance.hpp"

#include <condition_variable>
#include <deque>
#include <system_error>
#include <thread>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/select.h>

#include "app/cli/raw_mode.hpp"
#include "core/backend/terminal.hpp"
#include "core/os/sockets.hpp"

namespace sandbox::app::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Cause = Ending::Cause;
using Input = Attendance::Input;

/// How soon a signal or a new window size is noticed.
constexpr auto kTick = 50ms;

/// For /dev/tty on macOS, which `poll` does not take. It waits only briefly, since it hears no news
/// meanwhile.
bool await_input() {
  fd_set input;
  FD_ZERO(&input);
  FD_SET(STDIN_FILENO, &input);
  timeval patience{.tv_usec = 5000};
  return ::select(STDIN_FILENO + 1, &input, nullptr, nullptr, &patience) > 0;
}
/// A kill takes a second or so; past this, the sandbox is not going to confirm it.
constexpr auto kKillPatience = 5s;

WindowSize window_size() {
  winsize size{};
  const bool is_known = ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0;
  return is_known ? WindowSize{size.ws_row, size.ws_col} : WindowSize{24, 80};
}

/// What the I/O thread, the writer and the main thread tell each other.
struct News {
  struct Chunk {
    OutputStream stream;
    std::string bytes;
  };

  template <class Change>
  void tell(const Change& change) {
    const std::scoped_lock lock(mutex);
    change();
    for_writer.notify_one();
    bell.ring();
  }

  /// On a thread of its own, so that a reader who stalls holds up neither input, signals nor the timeout.
  void write_output(int output) {
    for (std::unique_lock lock(mutex);;) {
      for_writer.wait(lock, [this] { return !unwritten.empty() || is_over; });
      if (is_over) return;
      const auto& chunk = unwritten.front();
      lock.unlock();
      const int error =
          write_all(chunk.stream == OutputStream::out ? output : STDERR_FILENO, chunk.bytes, IfFull::wait)
              ? 0
              : errno;
      lock.lock();
      if (write_error == 0) write_error = error;
      unwritten.pop_front();
      ++to_acknowledge;
      bell.ring();
    }
  }

  os::Bell bell;
  std::mutex mutex;
  std::condition_variable for_writer;
  /// No more than a window of chunks, since each is acknowledged only once it is written.
  std::deque<Chunk> unwritten;
  int to_acknowledge = 0;
  int write_error = 0;
  std::optional<Result<CommandExit>> result;
  std::optional<std::string> disconnection;
  Job job;
  bool is_over = false;
};

CommandEvents events_for(const std::shared_ptr<News>& news) {
  const auto output = [news](OutputStream stream, std::string bytes) {
    news->tell([&] {
      (stream == OutputStream::err ? news->job.err : news->job.out).append(bytes, 32 * kKiB);
      news->unwritten.push_back({stream, std::move(bytes)});
    });
  };
  return {.output = output,
          .ended = [news](Result<CommandExit> exit) { news->tell([&] { news->result = std::move(exit); }); },
          .disconnected =
              [news](std::string reason) { news->tell([&] { news->disconnection = std::move(reason); }); }};
}

class Attendant {
 public:
  Attendant(Guest& guest, const Job& job, const Attendance& attendance)
      : reads_input_(attendance.input != Input::none) {
    news_->job = job;
    if (attendance.input == Input::terminal) {
      raw_mode_.emplace();
      window_ = window_size();
    }
    if (attendance.timeout) due_ = started_ + *attendance.timeout;
    terminal_ = guest.open_terminal({job, window_, [news = news_] { news->tell([] {}); }}, events_for(news_));
    if (!reads_input_) terminal_->end_input();
    std::thread(&News::write_output, news_, attendance.output).detach();
  }
  Attendant(const Attendant&) = delete;
  Attendant& operator=(const Attendant&) = delete;
  ~Attendant() {
    news_->tell([this] { news_->is_over = true; });
  }

  /// Does what there is to do within a tick. Returns whether it is over.
  bool step() {
    std::array<pollfd, 2> watched{
        {{.fd = news_->bell.descriptor(), .events = POLLIN},
         {.fd = reads_input_ && terminal_->has_room() ? STDIN_FILENO : -1, .events = POLLIN}}};
    ::poll(watched.data(), watched.size(), kTick.count());
    news_->bell.silence();
    if (window_) follow_window();
    if (watched[1].revents == POLLNVAL ? await_input() : watched[1].revents != 0) pass_input();
    return take_news();
  }

  Ending ending() {
    const std::scoped_lock lock(news_->mutex);
    const auto& result = news_->result;
    // Not while the writer is stuck on that very terminal.
    const bool was_cut_off = !result || cause_ != Cause::exit;
    if (raw_mode_ && was_cut_off && news_->unwritten.empty() && out().is_capable()) RawMode::reset_screen();
    Ending ending{.cause = cause_, .job = news_->job};
    ending.job.duration_ms = (Clock::now() - started_) / 1ms;
    // With a slow reader, the time may run out on a command that has long ended.
    if (cause_ == Cause::timeout && result && *result && !(*result)->was_stopped) ending.cause = Cause::exit;
    if (ending.cause == Cause::signal) ending.code = 128 + Interrupts::signal();
    if (ending.cause == Cause::timeout) ending.code = kTimedOut;
    if (ending.cause == Cause::reader_gone) ending.code = code_for_write_error();
    if (ending.cause != Cause::exit) return ending;
    if (!result)
      return {.cause = Cause::disconnection,
              .code = kOwnFailure,
              .reason = *news_->disconnection,
              .job = ending.job};
    const auto exit = unwrap(*result);
    ending.job.exit_code = ending.code = exit.code;
    ending.job.oom_killed = exit.oom_killed;
    return ending;
  }

 private:
  void follow_window() {
    const auto size = window_size();
    if (size.rows != window_->rows || size.columns != window_->columns)
      terminal_->resize(window_.emplace(size));
  }

  void pass_input() {
    std::string bytes(Terminal::kMaxInputBytes, '\0');
    const auto count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count > 0) return terminal_->write(bytes.substr(0, static_cast<std::size_t>(count)));
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
    reads_input_ = false;
    // A terminal's input ends only when it is gone.
    window_ ? stop(Cause::reader_gone) : terminal_->end_input();
  }

  bool take_news() {
    const std::scoped_lock lock(news_->mutex);
    for (; news_->to_acknowledge > 0; --news_->to_acknowledge) terminal_->acknowledge();
    if (Interrupts::signal() != 0) stop(Cause::signal);
    if (news_->write_error != 0) stop(Cause::reader_gone);
    if (cause_ == Cause::exit && Clock::now() >= due_) stop(Cause::timeout);
    const bool is_written = news_->unwritten.empty();
    // A reader may take its time, unless the person wants out.
    if (!is_written && (cause_ == Cause::exit || cause_ == Cause::timeout)) {
      if (cause_ == Cause::timeout) due_ = Clock::now() + kKillPatience;
      return false;
    }
    if (cause_ != Cause::exit && (window_ || Clock::now() >= due_)) return true;
    return is_written && (news_->result || news_->disconnection);
  }

  void stop(Cause cause) {
    if (cause_ == cause || cause_ == Cause::signal) return;
    cause_ = cause;
    due_ = Clock::now() + (cause == Cause::timeout ? kKillPatience : 2s);
    // One on a terminal is hung up instead, when the handle goes.
    if (!window_) terminal_->stop();
  }

  int code_for_write_error() const {
    if (window_) return 128 + SIGHUP;
    if (news_->write_error == EPIPE || news_->write_error == ECONNRESET) return 128 + SIGPIPE;
    throw Error(ErrorCode::storage_error, "The command's output cannot be written: " +
                                              std::generic_category().message(news_->write_error) + ".");
  }

  std::shared_ptr<News> news_ = std::make_shared<News>();
  std::optional<RawMode> raw_mode_;
  std::optional<WindowSize> window_;
  std::shared_ptr<Terminal> terminal_;
  bool reads_input_;
  Cause cause_ = Cause::exit;
  Clock::time_point started_ = Clock::now();
  /// The timeout; once stopping, the end of our patience.
  Clock::time_point due_ = Clock::time_point::max();
};

}  // namespace

JobWish wish_for(const std::vector<std::string>& words) {
  const bool is_shell_text =
      words.size() == 1 && words[0].find_first_of(" \t\n|&;<>()$`\\\"'*?[#~={") != std::string::npos;
  return is_shell_text ? JobWish{.command = words[0]} : JobWish{.argv = words};
}

Ending attend(Client& client, const Experiment& experiment, const Job& job, const Attendance& attendance) {
  const auto mark = client.state().mark_attended(experiment.id);
  const actors::OpenSandbox open{experiment.id};
  const auto guest = client.call(open);
  if (const auto problem = job.user.empty() ? std::nullopt : guest->check_user(job.user)) {
    throw Error(ErrorCode::invalid_argument, "--user cannot be used: " + *problem + ".");
  }
  // The guest knows that it is in use. The store must too, or the sandbox would lose its slot, and expire.
  const auto interval = client.renewal_interval(experiment);
  Attendant attendant(*guest, job, attendance);
  for (auto noted = Clock::now(); !attendant.step();) {
    if (Clock::now() - noted < interval || !guest->is_connected()) continue;
    noted = Clock::now();
    client.service().call(open, [](const auto& /*opened*/) {});
  }
  return attendant.ending();
}

}  // namespace sandbox::app::cli

#pragma once

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <optional>

#include <poll.h>
#include <sys/resource.h>

#include "guest/process_tree.hpp"
#include "guest/service_output.hpp"
#include "guest/stream.hpp"
#include "guest/system.hpp"
#include "guest/terminal.hpp"

namespace sandbox::guest {

/// In this container, since it started.
long count_oom_kills();

/// One job: its processes, the output that the server has not acknowledged, and its result.
/// It outlives the channel that started it, so that another can resume it.
class Command {
 public:
  enum class Typist { person, agent };

  /// With a window, it takes input as it runs. A person's is hung up when its reader goes.
  /// `script_pipe` is as in `Launch`.
  Command(const wire::Run& request, const Setup& setup, const std::optional<wire::Window>& window = {},
          Typist typist = Typist::person, int script_pipe = -1);

  // For one that waits for its script.
  void note_start(const Setup& setup);
  void discard() {
    if (!has_ended()) processes_.discard();
  }

  /// Null unless it has a window.
  Terminal* terminal() const { return terminal_.get(); }
  bool is_persons() const { return is_persons_; }
  std::set<pid_t> processes() const { return has_ended() ? std::set<pid_t>() : processes_.members(); }

  /// `signal` now, and KILL once `grace` has passed.
  void stop(int signal = SIGTERM, std::chrono::seconds grace = std::chrono::seconds(1));
  bool has_ended() const { return result_.has_value(); }

  bool is_service() const { return is_service_; }
  /// For a service, which has any number of readers: its output after `positions`, one for each stream, and
  /// then its result.
  std::optional<Stream::Output> follow(std::array<std::size_t, 2>& positions) const;

  /// Makes the caller the one reader, and returns its ticket.
  int attach(std::uint64_t chunks_received);
  bool is_reader(int ticket) const { return ticket == reader_; }
  std::optional<Stream::Output> next_output();
  void acknowledge();
  /// The reader's channel broke. Unless another attaches soon, nobody will ever want the result.
  void detach();
  /// The reader wants no more.
  void abandon();

  // The guest's loop drives the rest.
  void watch(std::vector<pollfd>& descriptors) const;
  /// Passes input on, reads output, and fires the timers that are due.
  void tend();
  void reaped(pid_t pid, int status, const rusage& usage);
  Clock::time_point next_timer() const { return std::min(kill_at_, abandon_at_); }
  bool can_be_forgotten() const;

 private:
  struct Pipe {
    Pipe(wire::FrameType frame_type, const Account& owner, const Terminal* terminal);
    /// Empty if nothing is ready. Closes the reader at the end.
    std::string read(std::size_t limit);

    wire::FrameType type;
    Descriptor reader;
    Descriptor writer;
    ServiceOutput service_output;
  };

  bool has_pty() const { return terminal_ && terminal_->is_pty(); }
  void close_terminal();
  bool wants_output() const { return has_ended() || chunks_.size() < wire::kWindow; }
  void keep(Pipe& pipe, std::string bytes);
  void end(Stream::Output result);

  Account account_;
  bool is_persons_;
  std::unique_ptr<Terminal> terminal_;
  std::array<Pipe, 2> pipes_;
  bool date_precisely_;
  std::int64_t started_at_ns_;
  long oom_kills_at_start_;
  ProcessTree processes_;

  bool is_service_;
  std::deque<Stream::Output> chunks_;
  std::uint64_t acknowledged_ = 0;
  std::size_t sent_ = 0;
  std::optional<Stream::Output> result_;

  int reader_ = 0;
  bool abandoned_ = false;
  Clock::time_point kill_at_ = kNever;
  Clock::time_point abandon_at_ = kNever;
};

}  // namespace sandbox::guest

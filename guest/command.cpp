#include "guest/command.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/ioctl.h>

#include "guest/file_clock.hpp"
#include "guest/shared/keeper.hpp"

namespace sandbox::guest {
namespace {

using namespace std::chrono_literals;

Descriptor open_memory_counters() {
  for (const char* path :
       {"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control", keeper::kKillsPath}) {
    if (Descriptor file{::open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)}) return file;
  }
  return {};
}

/// A precise start is later than every edit before it, so that reads and builds of those files show in the
/// times.
std::int64_t start_time_ns(bool is_precise, const EditLedger& edits) {
  if (is_precise || file_clock_ns() <= edits.last_written_ns()) await_file_clock();
  return file_clock_ns();
}

std::unique_ptr<Terminal> make_terminal(const wire::Window& window, const Account& owner, bool echoes) {
  auto terminal = std::make_unique<Terminal>(window, owner);
  if (!echoes) terminal->stop_echo();
  return terminal;
}

std::uint32_t milliseconds(const timeval& time) {
  return static_cast<std::uint32_t>(time.tv_sec * 1000 + time.tv_usec / 1000);
}

}  // namespace

long count_oom_kills() {
  constexpr std::string_view kKey = "\noom_kill ";
  static const auto file = open_memory_counters();
  std::string counters(512, 0);
  if (::pread(file.get(), counters.data(), counters.size(), 0) <= 0) return 0;
  const auto at = counters.find(kKey);
  return at == std::string::npos ? 0 : std::atol(&counters[at + kKey.size()]);
}

Command::Pipe::Pipe(wire::FrameType frame_type, const Account& owner, const Terminal* terminal)
    : type(frame_type) {
  if (terminal != nullptr && terminal->is_pty()) {
    if (type == wire::FrameType::data) reader = terminal->open_output();
    return;
  }
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) refuse_with_errno("cannot make a pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
  ::fcntl(reader.get(), F_SETFL, O_NONBLOCK);
  hand_over(writer.get(), owner);
}

std::string Command::Pipe::read(std::size_t limit) try {
  errno = 0;
  auto bytes = read_some(reader.get(), limit);
  if (bytes.empty() && errno == 0) reader = Descriptor();
  return bytes;
} catch (const Refusal&) {
  // A pseudo-terminal ends with an error.
  reader = Descriptor();
  return {};
}

Command::Command(const wire::Run& request, const Setup& setup, const std::optional<wire::Window>& window,
                 Typist typist, int script_pipe)
    : account_(request.user.empty() ? setup.workspace.owner() : usable_account(request.user)),
      is_persons_(window && typist == Typist::person),
      terminal_(window ? make_terminal(*window, account_, is_persons_) : nullptr),
      pipes_{Pipe(wire::FrameType::data, account_, terminal()),
             Pipe(wire::FrameType::error_data, account_, terminal())},
      date_precisely_(request.date_precisely),
      started_at_ns_(start_time_ns(date_precisely_, setup.edits)),
      oom_kills_at_start_(count_oom_kills()),
      processes_({request, setup, account_, terminal(), script_pipe}, pipes_[0].writer.get(),
                 pipes_[1].writer.get()),
      is_service_(request.is_service) {
  for (auto& pipe : pipes_) pipe.writer = Descriptor();
  if (terminal_) terminal_->started();
}

void Command::note_start(const Setup& setup) {
  started_at_ns_ = start_time_ns(date_precisely_, setup.edits);
  oom_kills_at_start_ = count_oom_kills();
}

void Command::stop(int signal, std::chrono::seconds grace) {
  if (has_ended() || kill_at_ != kNever) return;
  processes_.signal(signal);
  kill_at_ = Clock::now() + grace;
}

std::optional<Stream::Output> Command::follow(std::array<std::size_t, 2>& positions) const {
  // The stream that has had less goes first, so that a flood on one does not hold the other back.
  const std::size_t first = positions[0] <= positions[1] ? 0 : 1;
  for (const auto index : {first, 1 - first}) {
    if (auto output = pipes_[index].service_output.read(pipes_[index].type, positions[index])) return output;
  }
  return result_;
}

int Command::attach(std::uint64_t chunks_received) {
  if (abandoned_) throw Refusal("it was ended when its server stayed away", wire::Failure::Kind::missing);
  for (; acknowledged_ < chunks_received && !chunks_.empty(); ++acknowledged_) chunks_.pop_front();
  sent_ = 0;
  abandon_at_ = kNever;
  return ++reader_;
}

std::optional<Stream::Output> Command::next_output() {
  return sent_ < chunks_.size() ? chunks_[sent_++] : result_;
}

void Command::acknowledge() {
  if (sent_ == 0) return;
  chunks_.pop_front();
  --sent_;
  ++acknowledged_;
}

void Command::detach() {
  if (is_persons_) abandon();
  // Long enough to reconnect through a busy engine.
  if (!abandoned_) abandon_at_ = Clock::now() + 20s;
}

void Command::abandon() {
  abandoned_ = true;
  abandon_at_ = kNever;
  chunks_.clear();
  sent_ = 0;
  stop(is_persons_ ? SIGHUP : SIGTERM);
  close_terminal();
}

void Command::close_terminal() {
  if (terminal_) terminal_->close();
  if (has_pty()) pipes_[0].reader = Descriptor();
}

void Command::keep(Pipe& pipe, std::string bytes) {
  is_service_ ? pipe.service_output.add(bytes) : chunks_.push_back({pipe.type, std::move(bytes)});
}

void Command::watch(std::vector<pollfd>& descriptors) const {
  if (terminal_) terminal_->watch(descriptors);
  for (const auto& pipe : pipes_) {
    if (pipe.reader && wants_output()) descriptors.push_back({.fd = pipe.reader.get(), .events = POLLIN});
  }
}

void Command::tend() {
  if (terminal_) terminal_->write_input();
  const bool has_room = wants_output();
  for (auto& pipe : pipes_) {
    if (!has_room || !pipe.reader) continue;
    auto bytes = pipe.read(wire::kChunkBytes);
    // What a finished command left in the background may keep writing; that is dropped.
    if (!bytes.empty() && !has_ended() && !abandoned_) keep(pipe, std::move(bytes));
  }
  const auto now = Clock::now();
  if (abandon_at_ <= now) abandon();
  if (kill_at_ <= now) {
    processes_.signal(SIGKILL);
    // Again and again, since processes may fork during a walk.
    kill_at_ = Clock::now() + 20ms;
  }
}

void Command::reaped(pid_t pid, int status, const rusage& usage) {
  if (has_ended()) return;
  try {
    const auto code = processes_.reaped(pid, status);
    if (!code) return;
    end({wire::FrameType::end,
         wire::encode(wire::Exit{.code = *code,
                                 .oom_killed = *code != 0 && count_oom_kills() > oom_kills_at_start_,
                                 .cpu_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime),
                                 .peak_memory_kib = static_cast<std::uint32_t>(usage.ru_maxrss),
                                 .ended_at_ns = date_precisely_ ? await_file_clock() : 0,
                                 .started_at_ns = started_at_ns_,
                                 .was_stopped = kill_at_ != kNever})});
  } catch (const Refusal& refusal) {
    end({wire::FrameType::failed, wire::encode(refusal.failure)});
  }
}

void Command::end(Stream::Output result) {
  // Only what is in the pipes now: waiting for them to close would wait for background processes.
  for (auto& pipe : pipes_) {
    int waiting = 0;
    if (pipe.reader) ::ioctl(pipe.reader.get(), FIONREAD, &waiting);
    // A pseudo-terminal holds more than it admits, but never this much.
    for (auto left = has_pty() ? 4 * wire::kChunkBytes : static_cast<std::size_t>(waiting);
         pipe.reader && left > 0;) {
      auto bytes = pipe.read(std::min(left, wire::kChunkBytes));
      if (bytes.empty()) break;
      left -= bytes.size();
      keep(pipe, std::move(bytes));
    }
  }
  close_terminal();
  result_ = std::move(result);
  kill_at_ = kNever;
  repair_root();
}

bool Command::can_be_forgotten() const {
  return has_ended() && abandoned_ && !pipes_[0].reader && !pipes_[1].reader;
}

}  // namespace sandbox::guest

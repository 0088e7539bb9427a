#include "project/results/collector.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <variant>

#include "core/base/byte_size.hpp"

namespace sandbox::project {
namespace {

constexpr std::chrono::seconds kCollectorPatience{20};

/// Carries a command's events from the I/O thread to the worker that waits for them.
class CollectorEvents {
 public:
  /// Bytes of standard output, or whether the command succeeded.
  using Event = std::variant<std::string, bool>;

  void add(Event event) {
    const std::scoped_lock lock(mutex_);
    events_.push_back(std::move(event));
    arrived_.notify_one();
  }

  Event take() {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_until(lock, deadline_, [this] { return !events_.empty(); })) return false;
    auto event = std::move(events_.front());
    events_.pop_front();
    return event;
  }

 private:
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kCollectorPatience;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Event> events_;
};

}  // namespace

bool collect_output(const Job& command, Guest& guest, std::int64_t most_bytes, const ByteSink& sink) {
  const auto events = std::make_shared<CollectorEvents>();
  const auto running = guest.run(
      command, {.output =
                    [events](OutputStream stream, std::string bytes) {
                      events->add(stream == OutputStream::out ? std::move(bytes) : "");
                    },
                .gap = [events](OutputStream /*stream*/, std::int64_t /*bytes*/) { events->add(false); },
                .ended = [events](const Result<CommandExit>& exit) { events->add(exit && exit->code == 0); },
                .disconnected = [events](const std::string& /*reason*/) { events->add(false); }});
  for (auto bytes_left = most_bytes; bytes_left > 0;) {
    const auto event = events->take();
    if (const auto* succeeded = std::get_if<bool>(&event)) return *succeeded;
    sink(std::get<std::string>(event));
    bytes_left -= std::max<std::int64_t>(std::ssize(std::get<std::string>(event)), kKiB);
    running->acknowledge();
  }
  return false;
}

}  // namespace sandbox::project

#include "project/results/test_results.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <variant>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/results/report_search.hpp"
#include "project/results/test_report/hooks.hpp"

namespace sandbox::project {
namespace {

constexpr std::chrono::seconds kCollectorPatience{20};
/// A few million tests.
constexpr std::int64_t kMaxOwnReportBytes = 256 * kMiB;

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

/// The report is outside the workspace, where only a command can reach it.
bool read_own_report(const Job& job, Guest& guest, TestOutputReader& reader) {
  const auto events = std::make_shared<CollectorEvents>();
  const auto command =
      guest.run(test_report::report_collector(job),
                {.output =
                     [events](OutputStream stream, std::string bytes) {
                       events->add(stream == OutputStream::out ? std::move(bytes) : "");
                     },
                 .gap = [events](OutputStream /*stream*/, std::int64_t /*bytes*/) { events->add(false); },
                 .ended = [events](const Result<CommandExit>& exit) { events->add(exit && exit->code == 0); },
                 .disconnected = [events](const std::string& /*reason*/) { events->add(false); }});
  for (auto bytes_left = kMaxOwnReportBytes; bytes_left > 0;) {
    const auto event = events->take();
    if (const auto* succeeded = std::get_if<bool>(&event)) return *succeeded;
    reader.feed_own_report(std::get<std::string>(event));
    bytes_left -= std::max(std::ssize(std::get<std::string>(event)), kKiB);
    command->acknowledge();
  }
  return false;
}

}  // namespace

std::string read_package_json(const std::string& folder, FileTree& tree) {
  std::string text;
  tree.read(join_path(folder, "package.json"), Links::follow, kMiB,
            [&](std::string_view bytes) { text += bytes; });
  return text;
}

void gather_test_reports(const Job& job, std::int64_t started_at_ns, Guest& guest, TestOutputReader& reader) {
  if (!read_own_report(job, guest, reader)) reader.note_lost_report();
  reader.set_command(job.command, read_package_json(job.workdir, guest));
  // The reports of a run that was cut short cover an unknown part of it.
  if (!job.exit_code || !reader.wants_reports()) return;
  read_test_reports(job.workdir, started_at_ns, guest,
                    [&](std::string_view xml) { reader.feed_junit_report(xml); });
}

}  // namespace sandbox::project

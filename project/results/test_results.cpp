#include "project/results/test_results.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>
#include <variant>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/results/test_report/hooks.hpp"
#include "project/results/test_report/junit.hpp"
#include "project/results/tree_search.hpp"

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

/// It gives up quietly on a huge tree: reports only add to the output, and a part of them would give wrong
/// counts.
void read_junit_reports(const std::string& folder, std::int64_t since_ns, Guest& guest,
                        TestOutputReader& reader) {
  constexpr int kMaxDepth = 10;
  constexpr std::int64_t kMaxReportBytes = 16 * kMiB;
  constexpr std::int64_t kMaxTotalBytes = 256 * kMiB;
  // Dependencies and caches are large, and hold others' reports if any.
  const std::set<std::string_view> passed_over{"node_modules", ".git", ".venv",   "venv",      "__pycache__",
                                               ".gradle",      ".m2",  "classes", "CMakeFiles"};
  std::vector<std::string> reports;
  std::int64_t listed_bytes = 0;
  const auto visit = [&](const FileInfo& file) {
    if (file.kind == FileKind::folder) listed_bytes += std::ssize(file.path);
    if (file.kind == FileKind::file && file.changed_ns >= since_ns && may_be_junit_report(file.path)) {
      if (file.size > kMaxReportBytes) return false;
      listed_bytes += std::ssize(file.path) + file.size;
      reports.push_back(file.path);
    }
    return listed_bytes <= kMaxTotalBytes;
  };
  if (!search_tree(guest, folder, kMaxDepth, passed_over, visit)) return;
  std::ranges::sort(reports);
  auto bytes_left = kMaxTotalBytes;
  for (const auto& path : reports) {
    std::string xml;
    const auto unread = guest.read(path, Links::refuse, std::min(bytes_left, kMaxReportBytes),
                                   [&](std::string_view bytes) { xml += bytes; });
    bytes_left -= std::ssize(xml);
    if (!unread) reader.feed_junit_report(xml);
  }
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
  if (job.exit_code && reader.wants_reports()) read_junit_reports(job.workdir, started_at_ns, guest, reader);
}

}  // namespace sandbox::project

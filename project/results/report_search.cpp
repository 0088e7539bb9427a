#include "project/results/report_search.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/results/test_report/junit.hpp"

namespace sandbox::project {
namespace {

constexpr std::int64_t kMaxEntries = 200'000;
constexpr std::size_t kMaxDepth = 10;
constexpr std::int64_t kMaxReportBytes = 16 * kMiB;
constexpr std::int64_t kMaxTotalBytes = 256 * kMiB;

struct TooMany {};

/// Not the folders of dependencies and caches, which are large and hold others' reports if any.
bool may_hold_reports(std::string_view folder) {
  constexpr std::array<std::string_view, 9> kPassedOver{
      "node_modules", ".git", ".venv", "venv", "__pycache__", ".gradle", ".m2", "classes", "CMakeFiles"};
  return std::ranges::find(kPassedOver, base_name(folder)) == kPassedOver.end();
}

/// Nothing if there are too many to be sure of all, since part of them would give wrong counts.
std::vector<std::string> find_reports(const std::string& top, std::int64_t since_ns, Guest& guest) try {
  std::vector<std::string> reports;
  std::vector<std::string> folders{top};
  std::int64_t entries = 0;
  std::int64_t bytes = 0;
  const auto observe = [&](FileInfo file) {
    if (file.kind == FileKind::folder && may_hold_reports(file.path)) {
      bytes += std::ssize(file.path);
      folders.push_back(std::move(file.path));
    } else if (file.kind == FileKind::file && file.changed_ns >= since_ns && may_be_junit_report(file.path)) {
      if (file.size > kMaxReportBytes) throw TooMany{};
      bytes += std::ssize(file.path) + file.size;
      reports.push_back(std::move(file.path));
    }
    if (++entries > kMaxEntries || bytes > kMaxTotalBytes) throw TooMany{};
  };
  for (std::size_t depth = 0; depth < kMaxDepth && !folders.empty(); ++depth) {
    guest.list(std::exchange(folders, {}), observe);
  }
  std::ranges::sort(reports);
  return reports;
} catch (const TooMany&) {
  return {};
}

}  // namespace

void read_test_reports(const std::string& folder, std::int64_t since_ns, Guest& guest,
                       const ByteSink& report) {
  auto bytes_left = kMaxTotalBytes;
  for (const auto& path : find_reports(folder, since_ns, guest)) {
    std::string xml;
    const auto unread = guest.read(path, Links::refuse, std::min(bytes_left, kMaxReportBytes),
                                   [&](std::string_view bytes) { xml += bytes; });
    bytes_left -= std::ssize(xml);
    if (!unread) report(xml);
  }
}

}  // namespace sandbox::project

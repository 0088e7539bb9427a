#include "project/results/report_search.hpp"

#include <algorithm>

#include "core/base/byte_size.hpp"
#include "project/results/test_report/junit.hpp"
#include "project/results/tree_search.hpp"

namespace sandbox::project {

void read_test_reports(const std::string& folder, std::int64_t since_ns, Guest& guest,
                       const ByteSink& report) {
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
  // A part of the reports would give wrong counts.
  if (!search_tree(guest, folder, kMaxDepth, passed_over, visit)) return;
  std::ranges::sort(reports);
  auto bytes_left = kMaxTotalBytes;
  for (const auto& path : reports) {
    std::string xml;
    const auto unread = guest.read(path, Links::refuse, std::min(bytes_left, kMaxReportBytes),
                                   [&](std::string_view bytes) { xml += bytes; });
    bytes_left -= std::ssize(xml);
    if (!unread) report(xml);
  }
}

}  // namespace sandbox::project

#include "project/results/test_results.hpp"

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/results/collector.hpp"
#include "project/results/report_search.hpp"
#include "project/results/test_report/hooks.hpp"

namespace sandbox::project {

std::string read_package_json(const std::string& folder, FileTree& tree) {
  std::string text;
  tree.read(join_path(folder, "package.json"), Links::follow, kMiB,
            [&](std::string_view bytes) { text += bytes; });
  return text;
}

void gather_test_reports(const Job& job, std::int64_t started_at_ns, Guest& guest, TestOutputReader& reader) {
  // A few million tests.
  constexpr std::int64_t kMaxOwnReportBytes = 256 * kMiB;
  if (!collect_output(test_report::report_collector(job), guest, kMaxOwnReportBytes,
                      [&](std::string_view bytes) { reader.feed_own_report(bytes); }))
    reader.note_lost_report();
  reader.set_command(job.command, read_package_json(job.workdir, guest));
  // The reports of a run that was cut short cover an unknown part of it.
  if (!job.exit_code || !reader.wants_reports()) return;
  read_test_reports(job.workdir, started_at_ns, guest,
                    [&](std::string_view xml) { reader.feed_junit_report(xml); });
}

}  // namespace sandbox::project

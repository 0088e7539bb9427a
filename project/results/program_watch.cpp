#include "project/results/program_watch.hpp"

#include <algorithm>

#include "core/base/byte_size.hpp"
#include "project/results/collector.hpp"
#include "project/results/test_report/hooks.hpp"

namespace sandbox::project {
namespace {

bool is_cpp_source(const std::string& path) {
  return path.ends_with(".cpp") || path.ends_with(".cc") || path.ends_with(".cxx");
}

}  // namespace

bool watch_test_programs(const std::string& job_id, const Baseline& baseline, const ChangeSet& changes,
                         Guest& guest) {
  if (std::ranges::none_of(baseline.entries, is_cpp_source, &BaselineEntry::path) &&
      std::ranges::none_of(changes.changes, is_cpp_source, &Change::path))
    return false;
  guest.count_starts(job_id);
  return true;
}

void note_test_programs(const Job& job, const std::string& workspace, Guest& guest,
                        TestOutputReader& reader) {
  const auto starts = guest.take_starts(job.id);
  if (job.exit_code == 0 &&
      !collect_output(test_report::test_program_finder(job, workspace, starts), guest, 16 * kMiB,
                      [&](std::string_view bytes) { reader.feed_test_programs(bytes); }))
    reader.note_lost_report();
}

}  // namespace sandbox::project

#include "project/results/program_watch.hpp"

#include <algorithm>

#include "core/base/byte_size.hpp"
#include "project/results/builds.hpp"
#include "project/results/collector.hpp"
#include "project/results/test_report/hooks.hpp"
#include "project/results/tree_search.hpp"
#include "project/results/unread_changes.hpp"

namespace sandbox::project {
namespace {

bool is_cpp_source(const std::string& path) {
  return path.ends_with(".cpp") || path.ends_with(".cc") || path.ends_with(".cxx");
}

std::string program_watch_of(const std::string& job_id) { return job_id + "-programs"; }

}  // namespace

bool watch_test_programs(const std::string& job_id, const Baseline& baseline, const ChangeSet& changes,
                         Guest& guest) {
  if (std::ranges::none_of(baseline.entries, is_cpp_source, &BaselineEntry::path) &&
      std::ranges::none_of(changes.changes, is_cpp_source, &Change::path))
    return false;
  constexpr int kMaxDepth = 10;
  std::vector<std::string> programs;
  search_tree(guest, "", kMaxDepth, {"node_modules", ".git", "site-packages", "CMakeFiles"},
              [&](const FileInfo& file) {
                if (runnable_language_of(file) == "native" && !is_library(file.path))
                  programs.push_back(file.path);
                return true;
              });
  keep_first_paths(programs, 64 * kKiB);
  guest.set_tripwires(program_watch_of(job_id), programs);
  return true;
}

void note_test_programs(const Job& job, const std::string& workspace, Guest& guest,
                        TestOutputReader& reader) {
  const auto opened = guest.take_tripwires(program_watch_of(job.id)).value_or(std::vector<std::string>());
  if (job.exit_code == 0 &&
      !collect_output(test_report::test_program_finder(job, workspace, opened), guest, 16 * kMiB,
                      [&](std::string_view bytes) { reader.feed_test_programs(bytes); }))
    reader.note_lost_report();
}

}  // namespace sandbox::project

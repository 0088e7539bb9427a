#include "project/results/started_runners.hpp"

#include <set>

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/results/unread_changes.hpp"

namespace sandbox::project {
namespace {

std::string_view runner_that_reads(std::string_view path) {
  const auto name = base_name(path);
  if (name == "Cargo.toml") return "cargo";
  if (name == "pom.xml") return "maven";
  // A daemon may remember the scripts, but each start reads the wrapper and the properties.
  const bool is_gradles = name.ends_with(".gradle") || name.ends_with(".gradle.kts") || name == "gradlew" ||
                          name == "gradle.properties";
  return is_gradles ? "gradle" : "";
}

std::string manifest_watch_of(const std::string& job_id) { return job_id + "-manifests"; }

}  // namespace

std::vector<std::string> watch_manifests(const std::string& job_id, const Baseline& baseline,
                                         const ChangeSet& changes, Guest& guest) {
  std::set<std::string> present;
  for (const auto& entry : baseline.entries) {
    if (!runner_that_reads(entry.path).empty()) present.insert(entry.path);
  }
  for (const auto& change : changes.changes) {
    if (!change.after) present.erase(change.path);
    if (change.after && !runner_that_reads(change.path).empty()) present.insert(change.path);
  }
  std::vector manifests(present.begin(), present.end());
  keep_first_paths(manifests, 64 * kKiB);
  if (manifests.empty() || manifests.size() < present.size()) return {};
  guest.set_tripwires(manifest_watch_of(job_id), manifests);
  return manifests;
}

void note_unstarted_runners(const std::string& job_id, const std::vector<std::string>& manifests,
                            Guest& guest, TestOutputReader& reader) {
  if (manifests.empty()) return;
  std::set<std::string_view> unstarted;
  for (const auto& path : manifests) unstarted.insert(runner_that_reads(path));
  for (const auto& path : guest.take_tripwires(manifest_watch_of(job_id)).value_or(manifests))
    unstarted.erase(runner_that_reads(path));
  for (const auto runner : unstarted)
    reader.feed_own_report(fmt::format(R"({{"event":"absent","name":"{}"}}{})", runner, '\n'));
}

}  // namespace sandbox::project

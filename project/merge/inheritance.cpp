#include "project/merge/inheritance.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/fixtures.hpp"
#include "core/policy/paths.hpp"
#include "project/files/path_filter.hpp"
#include "project/files/stamps.hpp"

namespace sandbox::project {
namespace {

std::vector<std::string> warnings_of(const Synced& reset) {
  auto warnings = reset.outcome.warnings;
  if (!reset.overruled.empty()) {
    warnings.push_back(fmt::format(
        "The snapshot had changes of its own in {}, which are now as the host has them. To keep such "
        "changes, leave project_path out and call sync_project.",
        some_of(reset.overruled)));
  }
  const auto kept = std::views::transform(reset.changes.changes, &Change::path);
  if (!kept.empty()) {
    warnings.push_back(
        fmt::format("The snapshot has files that the host lacks, which stay and count as changes: {}.",
                    some_of({kept.begin(), kept.end()})));
  }
  return warnings;
}

bool is_secret_now(const std::string& path, const FileVersion& version, const PathFilter& filter,
                   const Contents& contents) {
  const auto name = base_name(path);
  if (!is_secret_name(name) || is_env_template(name) || filter.may_be_fixture(path)) return false;
  return version.kind != FileKind::file || !filter.may_be_certificate(path) ||
         !holds_only_certificates(contents.get(version.digest));
}

}  // namespace

void check_still_allowed(const Experiment& experiment, const Baseline& baseline, const Contents& contents,
                         const Settings& settings) {
  if (!experiment.project_path) return;
  auto rules = rules_from(settings, {});
  rules.project_prefix = baseline.rules.project_prefix;
  rules.likeness = baseline.rules.likeness;
  const PathFilter filter(std::move(rules));
  const auto denied = protected_folders(settings);
  for (const auto& [path, version, ignored, from_image] : baseline.entries) {
    if (from_image || version.kind == FileKind::other) continue;
    if (!filter.excludes(path) && !is_secret_now(path, version, filter, contents) &&
        !is_in_any(join_path(*experiment.project_path, path), denied)) {
      continue;
    }
    throw Error(ErrorCode::policy_violation,
                fmt::format("The original has '{}', which the server's settings now keep out of sandboxes. "
                            "Create an experiment from the project instead.",
                            abbreviate(path, 200)),
                {{"path", path}});
  }
}

Inherited inherit_files(const Experiment& experiment, Baseline baseline, bool takes_current_tree,
                        Guest& guest, Contents& contents, const Settings& settings) {
  Inherited inherited{{.files_copied = experiment.files_copied.value_or(0), .skipped = experiment.skipped}};
  auto& import = inherited.import;
  if (experiment.snapshot_id) renew_stamps(baseline, find_stamps(baseline, guest, settings));
  import.baseline = experiment.snapshot_id ? std::move(baseline)
                                           : restore_baseline(std::move(baseline), guest, contents, settings);
  if (!takes_current_tree) return inherited;

  const SyncWish wish{.experiment = experiment, .baseline = import.baseline, .kind = MergeKind::reset};
  auto now = read_for_sync(wish, contents, settings);
  import.files_copied = now.files_copied;
  import.skipped = now.skipped;
  auto reset = sync_project(wish, std::move(now), guest, contents, settings);
  if (!reset.baseline) {
    throw Error(
        ErrorCode::sandbox_startup_failed,
        fmt::format(
            "The project's tree does not fit over the snapshot: {}. Leave project_path out, clear that away, "
            "and call sync_project.",
            describe_conflicts(reset.outcome.conflicts)));
  }
  import.warnings = warnings_of(reset);
  inherited.reset = std::move(reset);
  return inherited;
}

}  // namespace sandbox::project

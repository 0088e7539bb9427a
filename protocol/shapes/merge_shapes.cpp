#include "protocol/shapes/merge_shapes.hpp"

#include "core/base/text.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::protocol {

Object<Conflict> conflict_shape() {
  return Object<Conflict>().field("path", &Conflict::path).field("reason", &Conflict::reason);
}

Object<TouchedFile> touched_file_shape() {
  return Object<TouchedFile>()
      .embed(&TouchedFile::change, change_shape())
      .field("merged", &TouchedFile::is_merged)
      .field("new_executable", &TouchedFile::is_new_executable)
      .field("link_target", &TouchedFile::link_target)
      .field("leaves_project", &TouchedFile::leaves_project);
}

Object<ShownCommit> commit_shape() {
  return Object<ShownCommit>()
      .field("id", &ShownCommit::id)
      .field("subject", [](const ShownCommit& commit) { return abbreviate(commit.subject, 200); })
      .field("paths", &ShownCommit::paths);
}

Object<ApplyOutcome> apply_shape() {
  return Object<ApplyOutcome>()
      .field("experiment_id", &ApplyOutcome::experiment_id)
      .field("status", &ApplyOutcome::status)
      .field("project_path", &ApplyOutcome::project_path)
      .field("branch", &ApplyOutcome::branch,
             Object<BranchChange>()
                 .field("name", &BranchChange::name)
                 .field("tip", &BranchChange::tip)
                 .field("commits", &BranchChange::commits, commit_shape()))
      .field("files", &ApplyOutcome::files, touched_file_shape())
      .field("conflicts", &ApplyOutcome::conflicts, conflict_shape())
      .field("left_out", &ApplyOutcome::left_out, conflict_shape())
      .field("totals", &ApplyOutcome::totals, stats_shape())
      .field("warnings", &ApplyOutcome::warnings);
}

}  // namespace sandbox::protocol

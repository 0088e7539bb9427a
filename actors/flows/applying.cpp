#include <fmt/format.h>

#include "actors/flows/branches.hpp"
#include "actors/flows/history.hpp"
#include "actors/flows/host_writes.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/queries.hpp"
#include "actors/flows/stored_contents.hpp"
#include "actors/flows/visits.hpp"
#include "core/base/globs.hpp"
#include "core/base/log.hpp"
#include "project/changes/diff.hpp"
#include "project/merge/apply_plan.hpp"
#include "project/merge/sync.hpp"
#include "project/results/unread_changes.hpp"
#include "store/tables/applies.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/file_writes.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

using project::ApplyPlan;

/// `verb` is what was asked for.
void require_copied_project(const Experiment& experiment, std::string_view verb) {
  require_history(experiment);
  if (experiment.project_path && !experiment.is_bind_mounted()) return;
  throw Error(
      ErrorCode::unsupported,
      fmt::format("Experiment {} has {}, so there is nothing to {}. Create one with a project_path and "
                  "mount_strategy COPY_TO_SANDBOX.",
                  experiment.id, experiment.project_path ? "a read-only workspace" : "no project", verb),
      {{"experiment_id", experiment.id}});
}

struct MergeStart {
  Baseline baseline;
  MergeBases bases;
};

MergeBases load_bases(Database& database, const std::string& id) {
  return store::load_merge_bases(database, store::baseline_number(database, id));
}

std::shared_ptr<const MergeStart> load_merge_start(Database& database, const std::string& id) {
  return std::make_shared<const MergeStart>(store::load_baseline(database, id).value_or(Baseline{}),
                                            load_bases(database, id));
}

struct Terms {
  bool dry_run = false;
  std::optional<std::string> approved;
  /// The sandbox was lost with work that nobody had saved.
  bool lacks_work = false;
};

Task<ApplyOutcome> carry_out_if_approved(Actor& self, const MergeLock& lock, ApplyPlan plan,
                                         const Terms& terms, const Caller& caller) {
  auto outcome = std::move(plan.outcome);
  if (outcome.status == ApplyStatus::conflict) co_return outcome;
  if (terms.dry_run) outcome.status = ApplyStatus::dry_run;
  if (terms.dry_run || (!outcome.files.empty() && terms.approved != outcome.digest)) co_return outcome;

  const bool is_whole = outcome.left_out.empty() && !terms.lacks_work;
  outcome.status = plan.record.undoes ? ApplyStatus::undone
                   : is_whole         ? ApplyStatus::applied
                                      : ApplyStatus::incomplete;
  if (outcome.files.empty()) {
    // The host has it all by other means, which the next merge must know.
    co_await self.write_store(store::commit_apply, std::move(plan.record));
    co_return outcome;
  }
  if (caller.cancellation.stop_requested()) {
    throw Error(ErrorCode::invalid_state_transition, "It was cancelled, and nothing was written.");
  }
  const auto write = co_await write_to_host(self, lock, std::move(plan.record));
  append(outcome.warnings, write.warnings);
  if (write.conflict) {
    outcome.status = ApplyStatus::conflict;
    outcome.conflicts = {*write.conflict};
  }
  log::info("host_write_ended", {{"experiment_id", outcome.experiment_id},
                                 {"status", name_of(outcome.status)},
                                 {"files", std::ssize(outcome.files)}});
  co_return outcome;
}

bool is_same_tree(const Baseline& one, const Baseline& other) {
  return std::ranges::equal(one.entries, other.entries, [](const auto& left, const auto& right) {
    return left.path == right.path && project::is_same(left.version, right.version);
  });
}

Error overtaken(const std::string& id, std::string_view by) {
  return {ErrorCode::experiment_busy,
          fmt::format("Another process {} {} at that very moment. Try again.", by, id),
          {{"experiment_id", id}}};
}

bool are_same_bases(const MergeBases& some, const MergeBases& others) {
  return std::ranges::equal(some, others, [](const auto& left, const auto& right) {
    return left.first == right.first && project::is_same(left.second, right.second);
  });
}

}  // namespace

Task<ApplyOutcome> perform(Actor& self, const Visit& visit, const ApplyChanges& request) {
  const auto& experiment = visit.experiment;
  if (self.settings().apply_mode == ApplyMode::off) {
    throw Error(
        ErrorCode::policy_violation,
        fmt::format("Applying is turned off by SANDBOX_MCP_APPLY_MODE. The user can take the patch with "
                    "'sandbox-mcp diff {}'.",
                    experiment.id),
        {{"field", "APPLY_MODE"}, {"value", "off"}});
  }
  require_copied_project(experiment, "apply");
  if (request.branch) co_return co_await apply_to_branch(self, visit, request);
  const auto paths = read_choice("paths", request.paths, experiment.workspace_path);
  // Without the experiment's lock, another server could sync during the look.
  const auto earlier = visit.may_store ? nullptr : co_await self.read_store(load_merge_start, experiment.id);
  // The look comes before the lock, or one sandbox that stalls would hold up every project.
  const auto look = std::make_shared<const FullChanges>(
      co_await full_changes(self, visit, {project::Keep::everything, paths}));
  const auto lock = co_await lock_for_merging(self, *experiment.project_path);
  const auto start = co_await self.read_store(load_merge_start, experiment.id);
  if (earlier && !is_same_tree(earlier->baseline, start->baseline)) throw overtaken(experiment.id, "synced");

  auto plan = co_await self.offload([=, &context = self.context()] {
    return project::plan_apply({experiment, start->baseline, start->bases, look->changes, paths},
                               context.state, context.settings);
  });
  plan.outcome.warnings.insert(plan.outcome.warnings.begin(), look->warnings.begin(), look->warnings.end());
  co_return co_await carry_out_if_approved(
      self, lock, std::move(plan), {request.dry_run, request.approved, look->lacks_work}, visit.caller);
}

Task<ApplyOutcome> perform(Actor& self, const UndoApply& request, const Caller& caller) {
  const auto& id = request.id;
  const auto experiment = co_await self.read_store(store::load_experiment, id);
  const auto lock = co_await lock_for_merging(self, experiment.project_path.value_or(""));
  auto applied = co_await self.read_store(store::find_last_apply, id);
  const auto moves = co_await standing_moves(self, experiment);
  if (!moves.empty() && (!applied || applied->at <= moves.back().at))
    co_return co_await undo_move(self, lock, experiment, moves.back(), request);
  if (!applied) {
    throw Error(ErrorCode::invalid_state_transition,
                fmt::format("There is nothing to undo: experiment {} has no apply that still stands.", id),
                {{"experiment_id", id}});
  }
  auto plan = co_await self.offload([applied = std::move(*applied), &context = self.context()] {
    return project::plan_undo(applied, context.state, context.settings);
  });
  co_return co_await carry_out_if_approved(self, lock, std::move(plan), {request.dry_run, request.approved},
                                           caller);
}

Task<Strings> perform(Actor& self, const SettleApplies& /*request*/, const Caller& /*caller*/) {
  return settle_applies(self);
}

Pending<SyncOutcome> record_sync(Actor& self, StepKind kind, project::Synced synced) {
  return self.write_store(
      [kind, synced = std::make_shared<const project::Synced>(std::move(synced))](Database& database) {
        store::record_sync(database, kind, *synced->baseline, synced->changes, synced->outcome);
        return synced->outcome;
      });
}

Task<SyncOutcome> perform(Actor& self, const Visit& visit, const SyncProject& request) {
  const auto& experiment = visit.experiment;
  const auto& context = self.context();
  require_copied_project(experiment, "sync");
  const auto lease = co_await lease_contents(self);

  auto lock = co_await lock_for_merging(self, *experiment.project_path);
  const auto start = co_await self.read_store(load_merge_start, experiment.id);
  const auto host = co_await self.offload([=, &context] {
    return std::make_shared<project::Import>(
        project::read_for_sync({experiment, start->baseline, start->bases}, context.state, context.settings));
  });
  // Or one sandbox that stalls would hold up every project.
  lock = {};
  auto synced = co_await in_sandbox(self, experiment, [=, &context](Guest& guest) {
    auto done = project::sync_project({.experiment = experiment,
                                       .baseline = start->baseline,
                                       .bases = start->bases,
                                       .dry_run = request.dry_run},
                                      std::move(*host), guest, context.state, context.settings);
    if (done.baseline) guest.keep_edits(project::code_changed_between(start->baseline, *done.baseline));
    return done;
  });
  if (!synced.baseline) co_return synced.outcome;
  const auto packed = co_await pack_history(self, wish_for_history(experiment, *synced.baseline));
  co_await sync_history(self, experiment, start->baseline.history, packed, synced);

  lock = co_await lock_for_merging(self, *experiment.project_path);
  const auto bases = co_await self.read_store(load_bases, experiment.id);
  if (!are_same_bases(bases, start->bases)) throw overtaken(experiment.id, "applied or undid");
  co_return co_await record_sync(self, StepKind::sync, std::move(synced));
}

}  // namespace sandbox::actors

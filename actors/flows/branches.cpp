#include "actors/flows/branches.hpp"

#include <fmt/format.h>

#include "actors/flows/history.hpp"
#include "actors/flows/stored_contents.hpp"
#include "core/base/bad_argument.hpp"
#include "core/base/log.hpp"
#include "project/history/branch_plan.hpp"
#include "project/history/host_branch.hpp"
#include "store/tables/histories.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

/// As `Actor::offload`, for work in which git may fail.
template <class Work>
auto with_git(Actor& self, Work work) {
  return self.offload([work = std::move(work)] {
    try {
      return work();
    } catch (const os::HelperError& fault) {
      throw Error(
          ErrorCode::invalid_project_path,
          fmt::format(
              "No branch was changed, since the host's git {}. Check the project's repository, or apply "
              "without a branch.",
              fault.what()));
    }
  });
}

struct GatheredWork {
  std::shared_ptr<const project::SavedWork> saved;
  FullChanges look;
  std::string fault;
};

Task<GatheredWork> gather_work(Actor& self, const Visit& visit) {
  const auto& experiment = visit.experiment;
  require_history(experiment);
  const auto history = co_await self.read_store(store::load_history, experiment.id);
  if (history.empty()) {
    throw Error(
        ErrorCode::unsupported,
        fmt::format(
            "Experiment {} has no git history, and so no commits: its project is in no repository, or it "
            "was created without one. Use its changes without a branch.",
            experiment.id),
        {{"experiment_id", experiment.id}});
  }
  auto look = co_await full_changes(self, visit, project::Keep::everything);
  const auto [faults, fault] = co_await save_commits(self, experiment, visit.if_stopped);
  append(look.warnings, faults);
  look.lacks_work = look.lacks_work || !faults.empty();
  auto saved = co_await self.read_store([experiment, changes = look.changes](Database& database) {
    return std::make_shared<const project::SavedWork>(experiment,
                                                      store::load_baseline(database, experiment.id).value(),
                                                      changes, store::load_commits(database, experiment.id));
  });
  if (saved->baseline.history != history) {
    throw Error(ErrorCode::experiment_busy,
                fmt::format("Another process synced {} at that very moment. Try again.", experiment.id));
  }
  co_return {std::move(saved), std::move(look), fault};
}

/// The worker holds the lock too, in case the actor dies first.
Pending<Done> move_branch(Actor& self, const MergeLock& lock, const Experiment& experiment,
                          const BranchMove& move, std::shared_ptr<const project::BranchPlan> plan) {
  return with_git(
      self, [lock, move, plan, root = experiment.project_path.value(), &settings = self.settings()] {
        const project::HostBranch branch(root, move.name, settings);
        if (branch.tip() != (plan ? move.from : move.to) || branch.objection(true))
          throw os::HelperError("has just moved that branch");
        branch.move(plan ? move.to : move.from, plan ? plan->pack : "",
                    fmt::format("sandbox-mcp: {} {}", plan ? "apply" : "undo", move.experiment_id));
      });
}

}  // namespace

Task<ApplyOutcome> apply_to_branch(Actor& self, const Visit& visit, const ApplyChanges& request) {
  if (!request.paths.empty())
    throw bad_argument("paths", "cannot be given with a branch, which gets all the work. Leave one out");
  const auto& experiment = visit.experiment;
  const auto work = co_await gather_work(self, visit);
  if (!work.fault.empty()) {
    co_return {
        .experiment_id = experiment.id,
        .project_path = experiment.project_path.value(),
        .status = ApplyStatus::conflict,
        .conflicts = {{*request.branch, "git " + work.fault + "; mend that, or apply without a branch"}},
        .branch = {{.name = *request.branch}}};
  }
  const auto lock = co_await lock_for_merging(self, experiment.project_path.value());
  const auto earlier = co_await standing_moves(self, experiment);
  const auto plan = co_await with_git(self, [name = request.branch.value(), saved = work.saved, earlier,
                                             depot = depot_of(self.context())] {
    return std::make_shared<const project::BranchPlan>(project::plan_branch(name, *saved, earlier, depot));
  });
  auto outcome = plan->outcome;
  outcome.warnings.insert(outcome.warnings.begin(), work.look.warnings.begin(), work.look.warnings.end());
  append(outcome.warnings, co_await warn_of_unreached(self, experiment.id));
  if (outcome.status == ApplyStatus::conflict) co_return outcome;
  if (request.dry_run) outcome.status = ApplyStatus::dry_run;
  if (request.dry_run || (outcome.has_work() && request.approved != outcome.digest)) co_return outcome;

  outcome.status =
      outcome.left_out.empty() && !work.look.lacks_work ? ApplyStatus::applied : ApplyStatus::incomplete;
  if (!outcome.has_work()) co_return outcome;
  if (visit.caller.cancellation.stop_requested())
    throw Error(ErrorCode::invalid_state_transition, "It was cancelled, and nothing was written.");
  const auto number = co_await self.write_store(store::add_branch_move, plan->move);
  co_await flush_store(self);
  const auto moved = co_await result_of(move_branch(self, lock, experiment, plan->move, plan));
  if (!moved) co_await result_of(self.write_store(store::forget_branch_move, number));
  unwrap(moved);
  log::info("branch_moved", {{"experiment_id", experiment.id}, {"commits", std::ssize(plan->move.commits)}});
  co_return outcome;
}

Task<std::vector<BranchMove>> standing_moves(Actor& self, const Experiment& experiment) {
  auto moves = co_await self.read_store(store::load_branch_moves, experiment.id);
  std::set<std::string> settled;
  for (auto at = moves.size(); at-- > 0;) {
    const auto move = moves[at];
    if (settled.contains(move.name)) continue;
    const auto tip = co_await with_git(
        self, [name = move.name, root = experiment.project_path.value(), &settings = self.settings()] {
          return project::HostBranch(root, name, settings).tip();
        });
    if (tip != move.from && !tip.empty()) {
      settled.insert(move.name);
      continue;
    }
    co_await self.write_store(store::forget_branch_move, move.number);
    moves.erase(moves.begin() + static_cast<std::ptrdiff_t>(at));
  }
  co_return moves;
}

Task<ApplyOutcome> undo_move(Actor& self, const MergeLock& lock, const Experiment& experiment,
                             const BranchMove& move, const UndoApply& request) {
  auto outcome =
      co_await with_git(self, [move, root = experiment.project_path.value(), &settings = self.settings()] {
        return project::plan_branch_undo(move, root, settings);
      });
  if (outcome.status == ApplyStatus::conflict) co_return outcome;
  if (request.dry_run) outcome.status = ApplyStatus::dry_run;
  if (request.dry_run || request.approved != outcome.digest) co_return outcome;
  co_await move_branch(self, lock, experiment, move, nullptr);
  co_await self.write_store(store::forget_branch_move, move.number);
  outcome.status = ApplyStatus::undone;
  co_return outcome;
}

Task<std::string> perform(Actor& self, const Visit& visit, const ReadCommits& /*request*/) {
  const auto work = co_await gather_work(self, visit);
  for (const auto& warning : work.look.warnings) visit.caller.warn(warning);
  co_return co_await with_git(self, [saved = work.saved, depot = depot_of(self.context())] {
    return project::show_commits(*saved, depot);
  });
}

}  // namespace sandbox::actors

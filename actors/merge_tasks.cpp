#include <fmt/format.h>

#include "actors/host_writes.hpp"
#include "actors/in_sandbox.hpp"
#include "actors/queries.hpp"
#include "actors/sandbox_tasks.hpp"
#include "core/globs.hpp"
#include "core/log.hpp"
#include "store/applies.hpp"
#include "store/experiments.hpp"
#include "store/trees.hpp"
#include "workspace/apply_plan.hpp"
#include "workspace/diff.hpp"
#include "workspace/sync.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using workspace::ApplyPlan;

struct Known {
  Baseline baseline;
  MergeBases bases;
  ChangeSet last_look;
};

Pending<std::shared_ptr<const Known>> load_known(Actor& self, const std::string& id) {
  return self.read_store([id](Database& database) {
    return std::make_shared<const Known>(Known{store::load_baseline(database, id).value_or(Baseline{}),
                                               store::load_merge_bases(database, store::baseline_number(database, id)),
                                               store::load_changes(database, id)});
  });
}

struct Terms {
  bool dry_run = false;
  std::optional<std::string> approved;
  /// Stored with the apply.
  std::function<void(Database&)> also;
};

void carry_out_if_approved(Actor& self, const MergeLock& lock, ApplyPlan plan, const Terms& terms,
                           const Reply<ApplyOutcome>& reply) {
  auto outcome = std::move(plan.outcome);
  if (outcome.status == ApplyStatus::conflict) return reply(outcome);
  if (terms.dry_run) outcome.status = ApplyStatus::dry_run;
  if (terms.dry_run || (!outcome.files.empty() && terms.approved != outcome.digest)) return reply(outcome);

  outcome.status = plan.record.undoes ? ApplyStatus::undone : ApplyStatus::applied;
  if (outcome.files.empty()) {
    // The host has it all by other means, which the next merge must know.
    return self
        .write_store([record = std::move(plan.record), terms, outcome](Database& database) {
          store::commit_apply(database, record);
          if (terms.also) terms.also(database);
          return outcome;
        })
        .answer(reply);
  }
  write_to_host(self, lock, std::move(plan.record), terms.also)
      .then(reply, [outcome, reply](HostWrite write) mutable {
        std::ranges::move(write.warnings, std::back_inserter(outcome.warnings));
        if (write.conflict) {
          outcome.status = ApplyStatus::conflict;
          outcome.conflicts = {*write.conflict};
        }
        log::info("host_write_ended", {{"experiment_id", outcome.experiment_id},
                                       {"status", name_of(outcome.status)},
                                       {"files", std::ssize(outcome.files)}});
        reply(std::move(outcome));
      });
}

/// A last look that is older than an apply would have the next one take it back. So this one is saved even
/// while another server has the experiment's lock, unless that server has saved one meanwhile.
void save_unless_overtaken(Database& database, const std::string& id, const ChangeSet& earlier,
                           const ChangeSet& look) {
  const auto is_alike = [](const Change& one, const Change& other) {
    return one.path == other.path && workspace::is_same(one.after, other.after);
  };
  if (std::ranges::equal(store::load_changes(database, id).changes, earlier.changes, is_alike)) {
    store::save_changes(database, id, look);
  }
}

void apply(Actor& self, const Visit& visit, const ApplyChanges& request, const MergeLock& lock,
           const std::shared_ptr<const Known>& known, const Reply<ApplyOutcome>& reply) {
  full_changes(self, visit).then(reply, [=, &self](FullChanges found) {
    const auto look = std::make_shared<const FullChanges>(std::move(found));
    Terms terms{request.dry_run, request.approved};
    if (!visit.may_store) {
      terms.also = [id = request.experiment_id, known, look](Database& database) {
        save_unless_overtaken(database, id, known->last_look, look->changes);
      };
    }
    self.offload([=, &context = self.runtime().context()] {
          auto changes = workspace::unapplied_changes(look->changes, known->baseline, known->bases);
          auto warnings = look->warnings;
          for (const auto& glob : request.paths) {
            if (std::ranges::none_of(changes,
                                     [&](const Change& change) { return glob_covers(glob, change.path); })) {
              warnings.push_back(
                  fmt::format("'{}' matches no change that is still to be applied.", abbreviate(glob, 200)));
            }
          }
          std::erase_if(changes, [&](const Change& change) {
            return !request.paths.empty() && !any_glob_covers(request.paths, change.path);
          });
          auto plan =
              workspace::plan_apply(visit.experiment, std::move(changes), context.state, context.settings);
          plan.outcome.warnings = std::move(warnings);
          return plan;
        })
        .then(reply, [=, &self](ApplyPlan plan) {
          carry_out_if_approved(self, lock, std::move(plan), terms, reply);
        });
  });
}

void undo(Actor& self, const UndoApply& request, const MergeLock& lock, const Reply<ApplyOutcome>& reply) {
  self.read_store([id = request.id](Database& database) {
        if (auto applied = store::find_last_apply(database, id)) return std::move(*applied);
        throw Error(
            ErrorCode::invalid_state_transition,
            fmt::format("There is nothing to undo: experiment {} has no apply that still stands.", id),
            {{"experiment_id", id}});
      })
      .then(reply, [=, &self](ApplyRecord applied) {
        self.offload([applied = std::move(applied), &context = self.runtime().context()] {
              return workspace::plan_undo(applied, context.state, context.settings);
            })
            .then(reply, [=, &self](ApplyPlan plan) {
              carry_out_if_approved(self, lock, std::move(plan), {request.dry_run, request.approved}, reply);
            });
      });
}

}  // namespace

void perform(Actor& self, const Visit& visit, const ApplyChanges& request, const Reply<ApplyOutcome>& reply) {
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
  auto tidied = request;
  tidied.paths = read_globs("paths", request.paths, experiment.workspace_path);
  lock_for_merging(self, *experiment.project_path).then(reply, [=, &self](MergeLock lock) {
    load_known(self, visit.experiment.id).then(reply, [=, &self](std::shared_ptr<const Known> known) {
      apply(self, visit, tidied, lock, known, reply);
    });
  });
}

void perform(Actor& self, const UndoApply& request, const ReplyTo<UndoApply>& reply) {
  self.read_store([id = request.id](Database& database) { return store::load_experiment(database, id); })
      .then(reply, [=, &self](Experiment experiment) {
        lock_for_merging(self, experiment.project_path.value_or("")).then(reply, [=, &self](MergeLock lock) {
          undo(self, request, lock, reply);
        });
      });
}

void perform(Actor& self, const SettleApplies& /*request*/, const ReplyTo<SettleApplies>& reply) {
  settle_applies(self).answer(reply);
}

Pending<SyncOutcome> record_sync(Actor& self, StepKind kind, workspace::Synced synced) {
  if (!synced.baseline) return {self, [outcome = synced.outcome](const Reply<SyncOutcome>& reply) { reply(outcome); }};
  return self.write_store([kind, synced = std::make_shared<const workspace::Synced>(std::move(synced))](Database& database) {
    store::record_sync(database, kind, *synced->baseline, synced->changes, synced->outcome);
    return synced->outcome;
  });
}

void perform(Actor& self, const Visit& visit, const SyncProject& request, const Reply<SyncOutcome>& reply) {
  require_copied_project(visit.experiment, "sync");
  lock_for_merging(self, *visit.experiment.project_path).then(reply, [=, &self](const MergeLock& /*kept*/) {
    load_known(self, visit.experiment.id).then(reply, [=, &self](std::shared_ptr<const Known> known) {
      in_sandbox(self, visit.experiment, [=, &context = self.runtime().context()](Guest& guest) {
        return workspace::sync_project({.experiment = visit.experiment, .baseline = known->baseline, .bases = known->bases, .dry_run = request.dry_run},
                                       guest, context.state, context.settings);
      }).then(reply, [&self, reply](workspace::Synced synced) { record_sync(self, StepKind::sync, std::move(synced)).answer(reply); });
    });
  });
}

}  // namespace sandbox::actors

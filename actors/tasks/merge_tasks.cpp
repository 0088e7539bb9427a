#include <fmt/format.h>

#include "actors/tasks/host_writes.hpp"
#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/queries.hpp"
#include "actors/tasks/sandbox_tasks.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "core/globs.hpp"
#include "core/log.hpp"
#include "store/applies.hpp"
#include "store/experiments.hpp"
#include "store/file_writes.hpp"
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
};

Pending<std::shared_ptr<const Known>> load_known(Actor& self, const std::string& id) {
  return self.read_store([id](Database& database) {
    return std::make_shared<const Known>(
        Known{store::load_baseline(database, id).value_or(Baseline{}),
              store::load_merge_bases(database, store::baseline_number(database, id))});
  });
}

struct Terms {
  bool dry_run = false;
  std::optional<std::string> approved;
  /// The sandbox was lost with work that nobody had saved.
  bool lacks_work = false;
};

void carry_out_if_approved(Actor& self, const MergeLock& lock, ApplyPlan plan, const Terms& terms,
                           const Reply<ApplyOutcome>& reply) {
  auto outcome = std::move(plan.outcome);
  if (outcome.status == ApplyStatus::conflict) return reply(outcome);
  if (terms.dry_run) outcome.status = ApplyStatus::dry_run;
  if (terms.dry_run || (!outcome.files.empty() && terms.approved != outcome.digest)) return reply(outcome);

  const bool is_whole = outcome.left_out.empty() && !terms.lacks_work;
  outcome.status = plan.record.undoes ? ApplyStatus::undone
                   : is_whole         ? ApplyStatus::applied
                                      : ApplyStatus::incomplete;
  if (outcome.files.empty()) {
    // The host has it all by other means, which the next merge must know.
    return self
        .write_store([record = std::move(plan.record), outcome](Database& database) {
          store::commit_apply(database, record);
          return outcome;
        })
        .answer(reply);
  }
  if (reply.caller().cancellation.stop_requested()) {
    throw Error(ErrorCode::invalid_state_transition, "It was cancelled, and nothing was written.");
  }
  write_to_host(self, lock, std::move(plan.record)).then(reply, [outcome, reply](HostWrite write) mutable {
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

bool is_same_tree(const Baseline& one, const Baseline& other) {
  return std::ranges::equal(one.entries, other.entries, [](const auto& left, const auto& right) {
    return left.path == right.path && workspace::is_same(left.version, right.version);
  });
}

Error overtaken(const std::string& id, std::string_view by) {
  return {ErrorCode::experiment_busy,
          fmt::format("Another process {} {} at that very moment. Try again.", by, id),
          {{"experiment_id", id}}};
}

/// `earlier` is what was known when the look began, if another server could change that.
void apply(Actor& self, const Visit& visit, const ApplyChanges& request, const MergeLock& lock,
           const std::shared_ptr<const Known>& earlier, const std::shared_ptr<const FullChanges>& look,
           const Reply<ApplyOutcome>& reply) {
  load_known(self, visit.experiment.id).then(reply, [=, &self](std::shared_ptr<const Known> known) {
    if (earlier && !is_same_tree(earlier->baseline, known->baseline))
      throw overtaken(visit.experiment.id, "synced");
    Terms terms{.dry_run = request.dry_run, .approved = request.approved, .lacks_work = look->lacks_work};
    self.offload([=, &context = self.runtime().context()] {
          auto plan = workspace::plan_apply(
              {visit.experiment, known->baseline, known->bases, look->changes, request.paths}, context.state,
              context.settings);
          plan.outcome.warnings.insert(plan.outcome.warnings.begin(), look->warnings.begin(),
                                       look->warnings.end());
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

struct HostTree {
  std::shared_ptr<const Known> known;
  std::shared_ptr<workspace::Import> now;
};

/// In a task of its own, so that the lock is free again while the sandbox is awaited.
Pending<HostTree> read_host(Actor& parent, const Experiment& experiment) {
  return parent.task<HostTree>("read_project", [experiment](Actor& self, Reply<HostTree> reply) {
    lock_for_merging(self, *experiment.project_path).then(reply, [=, &self](const MergeLock& /*kept*/) {
      load_known(self, experiment.id).then(reply, [=, &self](const std::shared_ptr<const Known>& known) {
        self.offload([=, &context = self.runtime().context()] {
              return HostTree{
                  known, std::make_shared<workspace::Import>(workspace::read_for_sync(
                             {experiment, known->baseline, known->bases}, context.state, context.settings))};
            })
            .answer(reply);
      });
    });
  });
}

void record_unless_overtaken(Actor& self, const Experiment& experiment,
                             const std::shared_ptr<const Known>& known, workspace::Synced made,
                             const Reply<SyncOutcome>& reply) {
  if (!made.baseline) return reply(std::move(made.outcome));
  const auto synced = std::make_shared<workspace::Synced>(std::move(made));
  const auto is_overtaken = [id = experiment.id, known](Database& database) {
    return !std::ranges::equal(store::load_merge_bases(database, store::baseline_number(database, id)),
                               known->bases, [](const auto& left, const auto& right) {
                                 return left.first == right.first &&
                                        workspace::is_same(left.second, right.second);
                               });
  };
  lock_for_merging(self, *experiment.project_path).then(reply, [=, &self](const MergeLock& /*kept*/) {
    self.read_store(is_overtaken).then(reply, [=, &self](bool was_overtaken) {
      if (was_overtaken) throw overtaken(experiment.id, "applied or undid");
      record_sync(self, StepKind::sync, std::move(*synced)).answer(reply);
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
  tidied.paths = read_choice("paths", request.paths, experiment.workspace_path);
  // The look comes before the lock, or one sandbox that stalls would hold up every project.
  const auto look_and_apply = [=, &self](const std::shared_ptr<const Known>& earlier) {
    full_changes(self, visit, {workspace::Keep::everything, tidied.paths})
        .then(reply, [=, &self](FullChanges found) {
          const auto look = std::make_shared<const FullChanges>(std::move(found));
          lock_for_merging(self, *visit.experiment.project_path)
              .then(reply, [=, &self](const MergeLock& lock) {
                apply(self, visit, tidied, lock, earlier, look, reply);
              });
        });
  };
  visit.may_store ? look_and_apply(nullptr) : load_known(self, experiment.id).then(reply, look_and_apply);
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
  if (!synced.baseline)
    return {self, [outcome = synced.outcome](const Reply<SyncOutcome>& reply) { reply(outcome); }};
  return self.write_store(
      [kind, synced = std::make_shared<const workspace::Synced>(std::move(synced))](Database& database) {
        store::record_sync(database, kind, *synced->baseline, synced->changes, synced->outcome);
        return synced->outcome;
      });
}

void perform(Actor& self, const Visit& visit, const SyncProject& request, const Reply<SyncOutcome>& reply) {
  require_copied_project(visit.experiment, "sync");
  lease_contents(self).then(reply, [=, &self](ContentsLease lease) {
    self.keep(std::move(lease));
    read_host(self, visit.experiment).then(reply, [=, &self](const HostTree& host) {
      in_sandbox(self, visit.experiment, [=, &context = self.runtime().context()](Guest& guest) {
        return workspace::sync_project({.experiment = visit.experiment,
                                        .baseline = host.known->baseline,
                                        .bases = host.known->bases,
                                        .dry_run = request.dry_run},
                                       std::move(*host.now), guest, context.state, context.settings);
      }).then(reply, [=, &self](workspace::Synced synced) {
        record_unless_overtaken(self, visit.experiment, host.known, std::move(synced), reply);
      });
    });
  });
}

}  // namespace sandbox::actors

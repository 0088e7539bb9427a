#include "actors/flows/looks.hpp"

#include <fmt/format.h>

#include "actors/flows/history.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "core/base/log.hpp"
#include "project/changes/kept_work.hpp"
#include "project/history/saved_commits.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/histories.hpp"
#include "store/tables/saved_work.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

using project::Keep;

struct KnownState {
  Experiment experiment;
  /// Null if there is no workspace left to compare with it.
  std::shared_ptr<const Baseline> baseline;
  ChangeSet changes;
  store::Coverage coverage;
  StoredFiles commits;
};

using Known = std::shared_ptr<const KnownState>;

Known load_known_state(Database& database, const std::string& id) {
  auto known = std::make_shared<KnownState>(KnownState{.experiment = store::load_experiment(database, id),
                                                       .changes = store::load_changes(database, id),
                                                       .coverage = store::load_coverage(database, id),
                                                       .commits = store::load_commits(database, id)});
  const auto& it = known->experiment;
  if (it.has_live_sandbox() && !it.loss && it.destroy_step != DestroyStep::removing) {
    known->baseline = store::share_baseline(database, id);
  }
  return known;
}

/// So that the look fetches them again, which mends them.
ChangeSet without_damaged_contents(ChangeSet saved, const store::StateDirectory& state) {
  const auto check = [&state](FileVersion& version) {
    if (!version.digest.empty() && !state.has_whole({version.digest, version.size})) version.digest.clear();
  };
  for (auto& change : saved.changes) {
    if (change.after) check(*change.after);
  }
  for (auto& file : saved.side_files) check(file.version);
  return saved;
}

struct Recovered {
  ChangeSet changes;
  bool is_final = false;
  /// Empty if they could not be read.
  StoredFiles commits;
};

/// `kept` is nothing if the guest left no copy, and then `changes` are those of the last look.
Loss describe_loss(const ChangeSet& changes, const std::optional<Recovered>& kept,
                   const store::UnsavedSteps& steps) {
  constexpr std::size_t kExamples = 5;
  Strings gaps;
  if (kept && !kept->is_final) gaps.emplace_back("whatever programs that were still running wrote last");
  if (!kept && steps.commands > 0)
    gaps.push_back("whatever its last " + counted(steps.commands, "command") + " changed");
  if (!kept && steps.writes > 0) gaps.push_back("its last " + counted(steps.writes, "file write"));
  if (!kept && steps.has_inherited) gaps.emplace_back("the changes that it was copied with");
  Strings paths;
  std::int64_t count = 0;
  for (const auto& change : changes.changes) {
    if (!change.is_stored() && ++count <= std::int64_t{kExamples})
      paths.push_back(abbreviate(change.path, 200));
  }
  if (count > 0)
    gaps.push_back(fmt::format("the content of {} ({})", counted(count, "file"), join(paths, ", ")));

  if (gaps.empty()) {
    return {kept ? "The container is gone. All its changes were recovered from the copy that it left."
                 : "The container is gone, so the changes are those of the last save, which came after its "
                   "last command."};
  }
  return {
      fmt::format(
          "Work is missing: the container was removed from outside, so the changes are only those of {}. "
          "They lack {}. replay_experiment can recover the work, by repeating its steps in a new sandbox.",
          kept ? "the copy that it left" : "the last save", join(gaps, ", and ")),
      true};
}

struct Seen {
  ChangeSet changes;
  /// By the sandbox's clock, if its guest is to be told of the save.
  std::optional<std::int64_t> began_ns;
  Strings rewritten;
};

Task<Seen> ask_sandbox(Actor& self, const Visit& visit, const Known& known, const project::Look& look) {
  const auto detect = [known, look, &context = self.context()](Guest& guest) {
    const bool tells_guest = look.keep == Keep::everything && !known->experiment.destroy_step;
    Seen seen{.began_ns = tells_guest ? guest.file_clock_ns() : std::nullopt};
    seen.changes = project::detect_changes(
        *known->baseline, without_damaged_contents(known->changes, context.state), look, guest, context.state,
        context.settings,
        [&](const std::string& path, std::int64_t /*stamp*/) { seen.rewritten.push_back(path); });
    return seen;
  };
  return in_sandbox(self, visit.experiment, detect, visit.if_stopped);
}

/// Gives false if another server has synced meanwhile, since what that brought is no change.
Task<bool> save_seen(Actor& self, const Visit& visit, const Known& known,
                     const std::shared_ptr<const Seen>& seen) {
  enum class Saved { yes, overtaken, baseline_moved };
  const auto write = [id = visit.experiment.id, known, has_lock = visit.may_store, seen](Database& database) {
    if (!has_lock && store::is_look_overtaken(database, id, known->coverage)) {
      return store::baseline_number(database, id) == known->coverage.baseline ? Saved::overtaken
                                                                              : Saved::baseline_moved;
    }
    store::save_look(database, id, known->coverage, seen->changes);
    return Saved::yes;
  };
  const auto saved = co_await result_of(self.write_store(write));
  // A full disk must not keep anyone from seeing their work.
  if (!saved && visit.may_store) throw Error(saved.error());
  if (saved == Saved::yes && seen->began_ns &&
      std::ranges::all_of(seen->changes.changes, &Change::is_stored)) {
    // The guest then drops its copies, so the save must be on disk. If this fails, it only copies more.
    const auto tell_guest = [seen, &context = self.context()](Guest& guest) {
      context.state.flush({});
      guest.keep_work_since(*seen->began_ns, context.settings.max_project_bytes);
    };
    co_await result_of(in_sandbox(self, visit.experiment, tell_guest, IfStopped::fail));
  }
  co_return saved != Saved::baseline_moved;
}

StoredFiles read_kept_commits(const KnownState& known, const KeptWork& kept, const Context& context) try {
  const auto& baseline = *known.baseline;
  if (baseline.history.empty()) return {};
  return project::save_commits(baseline, known.changes, known.commits, *kept.tree, depot_of(context));
} catch (const os::HelperError&) {
  return {};
}

/// Starts a container, so it is only for when the sandbox's own cannot answer.
Pending<std::optional<Recovered>> read_kept_work(Actor& self, const Known& known, Keep keep) {
  return self.use_engine([known, keep, &context = self.context()](Backend& backend) {
    std::optional<Recovered> recovered;
    auto* keeper = backend.part<KeepsWork>(known->experiment.base_image);
    if (keeper == nullptr) return recovered;
    keeper->read_kept_work(ref_to(known->experiment), [&](const KeptWork& kept) {
      project::RecoveredTree tree(kept, *known->baseline, known->changes, context.state);
      recovered = {project::detect_changes(*known->baseline, known->changes, keep, tree, context.state,
                                           context.settings),
                   kept.is_final, read_kept_commits(*known, kept, context)};
    });
    return recovered;
  });
}

Examined record_loss(Database& database, const Known& known, const std::optional<Recovered>& kept) {
  const auto& id = known->experiment.id;
  const auto experiment = store::load_experiment(database, id);
  Examined examined{store::load_changes(database, id), experiment.loss};
  if (!experiment.has_live_sandbox() || experiment.loss || experiment.destroy_step == DestroyStep::removing) {
    return examined;
  }
  if (kept) examined.changes = kept->changes;
  examined.loss = describe_loss(examined.changes, kept, store::count_unsaved_steps(database, id));
  if (kept) store::save_look(database, id, known->coverage, kept->changes);
  if (kept && !kept->commits.empty()) store::save_commits(database, id, kept->commits);
  store::note_loss(database, id, *examined.loss);
  log::warning("container_lost", {{"experiment_id", id}, {"reason", examined.loss->note}});
  return examined;
}

Task<Examined> recover_from_loss(Actor& self, const std::string& id, Keep keep) {
  // Another server may be destroying it, or have seen to this.
  const auto known = co_await self.read_store(load_known_state, id);
  if (!known->baseline) co_return {known->changes, known->experiment.loss};
  auto kept = co_await result_of(
      read_kept_work(self, known, known->experiment.project_path ? Keep::side_files_too : Keep::everything));
  // Too many files would be as many next time, and nobody can delete any now. After other failures, it waits.
  if (!kept && kept.error().code != ErrorCode::policy_violation) {
    auto& error = kept.error();
    error.message.insert(0,
                         "The container is gone, and the copy of its work that it left could not be read. ");
    if (keep != Keep::diffable) throw Error(error);
    co_return {known->changes,
               Loss{"Work is missing: the changes are those of the last save. " + error.message, true}};
  }
  co_return co_await self.write_store(record_loss, known, std::move(kept).value_or(std::nullopt));
}

/// With `reads_stopped`, the guest's copy may stand in for a sandbox that has stopped. Needs a lease.
Task<Examined> look_and_save(Actor& self, const Visit& visit, const project::Look& look, bool reads_stopped) {
  for (;;) {
    const auto known = co_await self.read_store(load_known_state, visit.experiment.id);
    if (!known->baseline) co_return {known->changes, known->experiment.loss};
    auto found = co_await result_of(ask_sandbox(self, visit, known, look));
    if (!found && is_container_gone(found.error()))
      co_return co_await recover_from_loss(self, visit.experiment.id, look.keep);
    if (!found && reads_stopped && found.error().code == ErrorCode::sandbox_backend_error) {
      auto kept = co_await read_kept_work(self, known, Keep::everything);
      if (kept && kept->is_final) found = Seen{std::move(kept->changes)};
    }
    const auto seen = std::make_shared<const Seen>(unwrap(std::move(found)));
    if (co_await save_seen(self, visit, known, seen))
      co_return {.changes = seen->changes, .baseline = known->baseline, .rewritten = seen->rewritten};
  }
}

}  // namespace

Task<Examined> examine_workspace(Actor& self, const Visit& visit, const project::Look& look) {
  auto lease = co_await lease_contents(self);
  auto examined = co_await look_and_save(self, visit, look, false);
  examined.lease = std::move(lease);
  co_return examined;
}

Task<> save_work(Actor& self, const Experiment& experiment) {
  const auto lease = co_await lease_contents(self);
  co_await look_and_save(self, {.experiment = experiment, .if_stopped = IfStopped::fail}, Keep::everything,
                         true);
  // A sandbox that has stopped keeps them until its destroy.
  co_await result_of(save_commits(self, experiment, IfStopped::fail));
}

Task<> start_keeping_work(Actor& self, const Experiment& experiment) {
  if (!experiment.can_have_patch()) co_return;
  // Its parent's changes are its own from the start.
  if (experiment.parent_id) {
    co_await save_work(self, experiment);
    co_return;
  }
  if (self.context().backend.part<KeepsWork>(experiment.base_image) == nullptr) co_return;
  const auto start = [most_bytes = self.settings().max_project_bytes](Guest& guest) {
    if (const auto now_ns = guest.file_clock_ns()) guest.keep_work_since(*now_ns, most_bytes);
  };
  co_await in_sandbox(self, experiment, start, IfStopped::fail);
}

}  // namespace sandbox::actors

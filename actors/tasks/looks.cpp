#include "actors/tasks/looks.hpp"

#include <fmt/format.h>

#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "core/log.hpp"
#include "store/experiments.hpp"
#include "store/saved_work.hpp"
#include "store/trees.hpp"
#include "workspace/kept_work.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using workspace::Keep;

struct KnownState {
  Experiment experiment;
  /// Nothing if there is no workspace left to compare with it.
  std::optional<Baseline> baseline;
  ChangeSet changes;
  store::Coverage coverage;
};

std::shared_ptr<const KnownState> load_known_state(Database& database, const std::string& id) {
  auto known = std::make_shared<KnownState>(KnownState{.experiment = store::load_experiment(database, id),
                                                       .changes = store::load_changes(database, id),
                                                       .coverage = store::load_coverage(database, id)});
  const auto& it = known->experiment;
  if (it.has_live_sandbox() && !it.loss && it.destroy_step != DestroyStep::removing) {
    known->baseline = store::load_baseline(database, id);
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

bool has_all_contents(const ChangeSet& changes) {
  return std::ranges::all_of(changes.changes, &Change::is_stored);
}

struct Recovered {
  ChangeSet changes;
  bool is_final = false;
};

/// `kept` is nothing if the guest left no copy, and then `changes` are those of the last look.
Loss describe_loss(const ChangeSet& changes, const std::optional<Recovered>& kept,
                   const store::UnsavedSteps& steps) {
  constexpr std::size_t kExamples = 5;
  std::vector<std::string> gaps;
  if (kept && !kept->is_final) gaps.emplace_back("whatever programs that were still running wrote last");
  if (!kept && steps.commands > 0)
    gaps.push_back("whatever its last " + counted(steps.commands, "command") + " changed");
  if (!kept && steps.writes > 0) gaps.push_back("its last " + counted(steps.writes, "file write"));
  if (!kept && steps.has_inherited) gaps.emplace_back("the changes that it was copied with");
  std::vector<std::string> paths;
  std::int64_t count = 0;
  for (const auto& change : changes.changes) {
    if (!change.is_stored() && ++count <= std::int64_t{kExamples})
      paths.push_back(abbreviate(change.path, 200));
  }
  if (count > 0)
    gaps.push_back(fmt::format("the content of {} ({})", counted(count, "file"), join(paths, ", ")));

  if (gaps.empty()) {
    return {kept ? "The container is gone. All its changes were recovered from the copy that it left."
                 : "The container is gone, so the changes are those of the last look, which came after its "
                   "last command."};
  }
  return {
      fmt::format(
          "Work is missing: the container was removed from outside, so the changes are only those of {}. "
          "They lack {}. replay_experiment can recover the work, by repeating its steps in a new sandbox.",
          kept ? "the copy that it left" : "the last look", join(gaps, ", and ")),
      true};
}

/// Its steps keep it alive, each through the continuation that leads to the next.
class Examination : public std::enable_shared_from_this<Examination> {
 public:
  Examination(Actor& self, Visit visit, workspace::Look look, bool reads_stopped, Reply<Examined> reply)
      : self_(self),
        visit_(std::move(visit)),
        look_(std::move(look)),
        reads_stopped_(reads_stopped),
        reply_(std::move(reply)) {}

  void start() {
    lease_contents(self_).then(reply_, [it = shared_from_this()](ContentsLease lease) {
      it->self_.keep(std::move(lease));
      it->load();
    });
  }

 private:
  struct Seen {
    ChangeSet changes;
    /// By the sandbox's clock, if its guest is to be told of the save.
    std::optional<std::int64_t> began_ns;
  };

  enum class Saved { yes, overtaken, baseline_moved };

  const std::string& id() const { return visit_.experiment.id; }

  void load() {
    self_.read_store([id = id()](Database& database) { return load_known_state(database, id); })
        .then(reply_, [it = shared_from_this()](std::shared_ptr<const KnownState> known) {
          it->known_ = std::move(known);
          it->known_->baseline ? it->ask_sandbox()
                               : it->reply_(Examined{it->known_->changes, it->known_->experiment.loss});
        });
  }

  void ask_sandbox() {
    const auto detect = [known = known_, look = look_, &context = self_.runtime().context()](Guest& guest) {
      const bool tells_guest = look.keep == Keep::everything && !known->experiment.destroy_step;
      const auto began_ns = tells_guest ? guest.file_clock_ns() : std::nullopt;
      return Seen{
          workspace::detect_changes(*known->baseline, without_damaged_contents(known->changes, context.state),
                                    look, guest, context.state, context.settings),
          began_ns};
    };
    in_sandbox(self_, visit_.experiment, detect, visit_.if_stopped)
        .always([it = shared_from_this()](Result<Seen> seen) {
          if (seen) return it->save(std::move(*seen));
          if (is_container_gone(seen.error())) return it->recover_from_loss();
          const bool may_have_stopped =
              it->reads_stopped_ && seen.error().code == ErrorCode::sandbox_backend_error;
          may_have_stopped ? it->save_what_was_kept(seen.error()) : it->reply_.fail(seen.error());
        });
  }

  void save(Seen found) {
    const auto seen = std::make_shared<const Seen>(std::move(found));
    const auto write = [id = id(), known = known_, has_lock = visit_.may_store, seen](Database& database) {
      if (!has_lock && store::is_look_overtaken(database, id, known->coverage)) {
        return store::baseline_number(database, id) == known->coverage.baseline ? Saved::overtaken
                                                                                : Saved::baseline_moved;
      }
      store::save_look(database, id, known->coverage, seen->changes);
      return Saved::yes;
    };
    self_.write_store(write).always([it = shared_from_this(), seen](const Result<Saved>& saved) {
      // A full disk must not keep anyone from seeing their work.
      if (!saved && it->visit_.may_store) return it->reply_.fail(saved.error());
      // Another server has synced meanwhile, and what that brought is no change.
      if (saved == Saved::baseline_moved) return it->load();
      if (saved == Saved::yes && seen->began_ns && has_all_contents(seen->changes))
        return it->tell_guest(seen);
      it->reply_(Examined{seen->changes});
    });
  }

  /// The guest then drops its copies, so the save must be on disk. If this fails, it only copies more.
  void tell_guest(const std::shared_ptr<const Seen>& seen) {
    const auto tell = [seen, &context = self_.runtime().context()](Guest& guest) {
      context.state.flush({});
      guest.keep_work_since(*seen->began_ns, context.settings.max_project_bytes);
    };
    in_sandbox(self_, visit_.experiment, tell, IfStopped::fail)
        .always([seen, reply = reply_](const Result<Done>& /*told*/) { reply(Examined{seen->changes}); });
  }

  /// Starts a container, so it is only for when the sandbox's own cannot answer.
  Pending<std::optional<Recovered>> read_kept_work(Keep keep) {
    return self_.offload([known = known_, keep, &context = self_.runtime().context()] {
      std::optional<Recovered> recovered;
      context.backend.read_kept_work(known->experiment, [&](const KeptWork& kept) {
        workspace::RecoveredTree tree(kept, *known->baseline, known->changes, context.state);
        recovered = {workspace::detect_changes(*known->baseline, known->changes, keep, tree, context.state,
                                               context.settings),
                     kept.is_final};
      });
      return recovered;
    });
  }

  void save_what_was_kept(const Error& cause) {
    read_kept_work(Keep::everything)
        .then(reply_, [it = shared_from_this(), cause](std::optional<Recovered> kept) {
          kept && kept->is_final ? it->save({std::move(kept->changes)}) : it->reply_.fail(cause);
        });
  }

  void recover_from_loss() {
    // Another server may be destroying it, or have seen to this.
    self_.read_store([id = id()](Database& database) { return load_known_state(database, id); })
        .then(reply_, [it = shared_from_this()](std::shared_ptr<const KnownState> known) {
          it->known_ = known;
          if (!known->baseline) return it->reply_(Examined{known->changes, known->experiment.loss});
          it->read_kept_work(known->experiment.project_path ? Keep::side_files_too : Keep::everything)
              .always([it](Result<std::optional<Recovered>> kept) {
                // Too many files would be as many next time, and nobody can delete any now.
                if (!kept && kept.error().code == ErrorCode::policy_violation)
                  return it->record_loss(std::nullopt);
                kept ? it->record_loss(std::move(*kept)) : it->put_off_recovery(kept.error());
              });
        });
  }

  void put_off_recovery(Error error) {
    error.message.insert(0,
                         "The container is gone, and the copy of its work that it left could not be read. ");
    if (look_.keep != Keep::diffable) return reply_.fail(error);
    reply_(Examined{known_->changes,
                    Loss{"Work is missing: the changes are those of the last look. " + error.message, true}});
  }

  void record_loss(std::optional<Recovered> kept) {
    const auto record = [id = id(), known = known_, kept = std::move(kept)](Database& database) {
      const auto experiment = store::load_experiment(database, id);
      Examined examined{store::load_changes(database, id), experiment.loss};
      if (!experiment.has_live_sandbox() || experiment.loss ||
          experiment.destroy_step == DestroyStep::removing) {
        return examined;
      }
      if (kept) examined.changes = kept->changes;
      examined.loss = describe_loss(examined.changes, kept, store::count_unsaved_steps(database, id));
      if (kept) store::save_look(database, id, known->coverage, kept->changes);
      store::note_loss(database, id, *examined.loss);
      log::warning("container_lost", {{"experiment_id", id}, {"reason", examined.loss->note}});
      return examined;
    };
    self_.write_store(record).answer(reply_);
  }

  Actor& self_;
  Visit visit_;
  workspace::Look look_;
  /// Whether the guest's copy may stand in for a sandbox that has stopped.
  bool reads_stopped_;
  Reply<Examined> reply_;
  std::shared_ptr<const KnownState> known_;
};

}  // namespace

Pending<Examined> examine_workspace(Actor& self, const Visit& visit, const workspace::Look& look) {
  return {self, [&self, visit, look](Reply<Examined> reply) {
            std::make_shared<Examination>(self, visit, look, false, std::move(reply))->start();
          }};
}

Pending<ChangeSet> current_changes(Actor& self, const Visit& visit, const workspace::Look& look) {
  return {self, [&self, visit, look](Reply<ChangeSet> reply) {
            examine_workspace(self, visit, look).then(reply, [reply](Examined examined) {
              reply(std::move(examined.changes));
            });
          }};
}

Pending<Done> save_work(Actor& parent, const Experiment& experiment) {
  return parent.task<Done>("save", [experiment](Actor& self, Reply<Done> reply) {
    const auto saved = self.resume_with<Examined>([reply](const Result<Examined>& examined) {
      examined ? reply(Done{}) : reply.fail(examined.error());
    });
    std::make_shared<Examination>(self, Visit{experiment, false, IfStopped::fail}, Keep::everything, true,
                                  saved)
        ->start();
  });
}

Pending<Done> start_keeping_work(Actor& parent, const Experiment& experiment) {
  if (!experiment.can_have_patch()) return {parent, [](const Reply<Done>& reply) { reply(Done{}); }};
  // Its parent's changes are its own from the start.
  if (experiment.snapshot_id) return save_work(parent, experiment);
  return in_sandbox(
      parent, experiment,
      [most_bytes = parent.settings().max_project_bytes](Guest& guest) {
        if (const auto now_ns = guest.file_clock_ns()) guest.keep_work_since(*now_ns, most_bytes);
      },
      IfStopped::fail);
}

}  // namespace sandbox::actors

#include "actors/tasks/host_writes.hpp"

#include <fmt/format.h>

#include "core/log.hpp"
#include "store/applies.hpp"
#include "store/experiments.hpp"
#include "workspace/host_writer.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using Notes = std::vector<std::string>;
using Record = std::shared_ptr<const ApplyRecord>;

/// The worker holds the lock too, in case the actor dies first.
template <class Work>
auto with_writer(Actor& self, const MergeLock& lock, const Record& record, Work work) {
  return self.offload([lock, record, work, &state = self.state_directory()] {
    workspace::ProjectFolder project(record->project_path);
    workspace::HostWriter writer(project, state, record->id, record->steps);
    return work(writer, state);
  });
}

Pending<Done> set_state(Actor& self, const Record& record, ApplyState state) {
  return self.write_store(
      [record, state](Database& database) { store::set_apply_state(database, record->id, state); });
}

/// Removes its hidden files, and only then closes its record. `notes` and any warnings stay with the
/// experiment.
void close_one(Actor& self, const MergeLock& lock, const Record& record, bool counts, const Notes& earlier,
               const Reply<Notes>& reply) {
  const auto tidy = [counts](workspace::HostWriter& writer, const store::StateDirectory& directory) {
    // A power cut must not bring back a record that needs those files.
    directory.flush({});
    if (counts) return writer.clear_up();
    writer.unstage();
    return Notes();
  };
  with_writer(self, lock, record, tidy).then(reply, [=, &self](Notes notes) {
    notes.insert(notes.begin(), earlier.begin(), earlier.end());
    self.write_store([=](Database& database) {
          counts ? store::close_apply(database, *record) : store::forget_apply(database, record->id);
          store::add_warnings(database, record->experiment_id, notes);
          return notes;
        })
        .answer(reply);
  });
}

/// Rolls it back, or clears up after it. Only one that was abandoned has a `notice`.
Pending<Notes> settle_one(Actor& self, const MergeLock& lock, const Record& record, ApplyState state,
                          const Notes& notice = {}) {
  const auto switch_back = [is_abandoned = !notice.empty()](workspace::HostWriter& writer,
                                                            const store::StateDirectory& /*unused*/) {
    if (is_abandoned) writer.replace_lost_files();
    return writer.switch_back();
  };
  return {self, [=, &self](Reply<Notes> reply) {
            if (state != ApplyState::switching)
              return close_one(self, lock, record, state == ApplyState::clearing, notice, reply);
            with_writer(self, lock, record, switch_back).then(reply, [=, &self](Notes notes) {
              notes.insert(notes.begin(), notice.begin(), notice.end());
              // While it is `switching`, a hidden file that is missing means that it was put in place.
              set_state(self, record, ApplyState::staging).then(reply, [=, &self](Done /*stored*/) {
                close_one(self, lock, record, false, notes, reply);
              });
            });
          }};
}

struct Settled {
  MergeLock lock;
  Notes notes;
  /// By project.
  std::map<std::string, Error> failures;
};

void settle_each(Actor& self, std::vector<ApplyRecord> records, Settled settled,
                 const Reply<Settled>& reply) {
  if (records.empty()) return reply(std::move(settled));
  const auto record = std::make_shared<const ApplyRecord>(std::move(records.back()));
  records.pop_back();
  const auto subject = fmt::format("An {} of {} in {} was cut short", record->undoes ? "undo" : "apply",
                                   record->experiment_id, record->project_path);
  const auto* verb = record->state == ApplyState::clearing ? "completed" : "rolled back";
  settle_one(self, settled.lock, record, record->state, {fmt::format("{}, and has been {}.", subject, verb)})
      .always([=, &self](Result<Notes> notes) mutable {
        if (!notes) {
          notes.error().message.insert(0, fmt::format("{}, and cannot be {} yet. ", subject, verb));
          notes.error().message +=
              " To give it up, destroy that experiment and run `sandbox-mcp prune --older-than 0`.";
          settled.failures.emplace(record->project_path, notes.error());
        }
        for (const auto& note : notes ? *notes : Notes{notes.error().message}) {
          log::warning("apply_cut_short", {{"experiment_id", record->experiment_id}, {"reason", note}});
          settled.notes.push_back(note);
        }
        settle_each(self, std::move(records), std::move(settled), reply);
      });
}

Pending<Settled> lock_and_settle(Actor& self) {
  return {self, [&self](Reply<Settled> reply) {
            self.offload([&state = self.state_directory()]() -> MergeLock {
                  return std::make_shared<std::array<std::shared_ptr<Descriptor>, 2>>(
                      std::array{state.lock_for_merging(), state.lease_contents()});
                })
                .then(reply, [&self, reply](MergeLock lock) {
                  self.keep(lock);
                  self.read_store(store::load_unsettled_applies)
                      .then(reply, [=, &self](std::vector<ApplyRecord> records) {
                        settle_each(self, std::move(records), {lock}, reply);
                      });
                });
          }};
}

void give_up(Actor& self, const MergeLock& lock, const Record& record, ApplyState state,
             const Result<Conflict>& cause, const Reply<HostWrite>& reply) {
  settle_one(self, lock, record, state).always([cause, reply](Result<Notes> notes) {
    if (cause && notes) return reply(HostWrite{*cause, *notes});
    auto error = cause ? notes.error() : cause.error();
    error.message += notes ? " The project is as it was."
                           : " What was begun in the project is rolled back when sandbox-mcp next starts.";
    for (const auto& note : notes.value_or(Notes())) error.message += " " + note;
    reply.fail(error);
  });
}

void commit(Actor& self, const MergeLock& lock, const Record& record, const Reply<HostWrite>& reply) {
  self.write_store([record](Database& database) { store::commit_apply(database, *record); })
      .always([=, &self](const Result<Done>& committed) {
        if (!committed)
          return give_up(self, lock, record, ApplyState::switching, tl::unexpected<Error>(committed.error()),
                         reply);
        settle_one(self, lock, record, ApplyState::clearing).always([reply](Result<Notes> notes) {
          if (notes) return reply(HostWrite{.warnings = *notes});
          reply(HostWrite{
              .warnings = {
                  "Hidden .sandbox-mcp-* files may stay in the project until sandbox-mcp next starts. " +
                  notes.error().message}});
        });
      });
}

/// Goes on with `next` unless `work` fails or finds a conflict.
template <class Work>
void advance(Actor& self, const MergeLock& lock, const Record& record, ApplyState state, Work work,
             const std::function<void()>& next, const Reply<HostWrite>& reply) {
  with_writer(self, lock, record, work).always([=, &self](const Result<std::optional<Conflict>>& stopped) {
    if (stopped && !*stopped) return next();
    give_up(self, lock, record, state, stopped.map([](const auto& conflict) { return *conflict; }), reply);
  });
}

}  // namespace

Pending<MergeLock> lock_for_merging(Actor& self, const std::string& project_path) {
  return {self, [&self, project_path](Reply<MergeLock> reply) {
            lock_and_settle(self).then(reply, [project_path, reply](Settled settled) {
              if (settled.failures.contains(project_path)) throw Error(settled.failures.at(project_path));
              reply(settled.lock);
            });
          }};
}

Pending<Notes> settle_applies(Actor& parent) {
  return {parent, [&parent](Reply<Notes> reply) {
            parent.read_store(store::has_unsettled_applies).then(reply, [&parent, reply](bool has_any) {
              if (!has_any) return reply(Notes());
              parent
                  .task<Notes>("settle",
                               [](Actor& self, Reply<Notes> done) {
                                 lock_and_settle(self).then(
                                     done, [done](Settled settled) { done(std::move(settled.notes)); });
                               })
                  .answer(reply);
            });
          }};
}

Pending<HostWrite> write_to_host(Actor& self, const MergeLock& lock, ApplyRecord record) {
  const auto shared = std::make_shared<const ApplyRecord>(std::move(record));
  const auto stage = [](workspace::HostWriter& writer, const store::StateDirectory& directory) {
    directory.flush({});
    return writer.stage();
  };
  const auto switch_over = [shared](workspace::HostWriter& writer, const store::StateDirectory& directory) {
    // What an undo needs is soon nowhere else.
    std::vector<std::string> digests;
    for (const auto& step : shared->steps) {
      if (step.from && !step.from->digest.empty()) digests.push_back(step.from->digest);
    }
    directory.flush(digests);
    return writer.switch_over();
  };
  return {self, [=, &self](Reply<HostWrite> reply) {
            const auto when_staged = [=, &self] {
              set_state(self, shared, ApplyState::switching).always([=, &self](const Result<Done>& stored) {
                if (!stored)
                  return give_up(self, lock, shared, ApplyState::staging,
                                 tl::unexpected<Error>(stored.error()), reply);
                advance(
                    self, lock, shared, ApplyState::switching, switch_over,
                    [=, &self] { commit(self, lock, shared, reply); }, reply);
              });
            };
            self.write_store([shared](Database& database) { store::add_apply(database, *shared); })
                .then(reply, [=, &self](Done /*stored*/) {
                  advance(self, lock, shared, ApplyState::staging, stage, when_staged, reply);
                });
          }};
}

void require_copied_project(const Experiment& experiment, std::string_view verb) {
  require_history(experiment);
  if (experiment.project_path && !experiment.is_bind_mounted()) return;
  throw Error(
      ErrorCode::unsupported,
      fmt::format("Experiment {} has {}, so there is nothing to {}. Create one with a project_path and "
                  "mount_strategy COPY_TO_SANDBOX.",
                  experiment.id, experiment.project_path ? "the host's own folder, read-only" : "no project",
                  verb),
      {{"experiment_id", experiment.id}});
}

}  // namespace sandbox::actors

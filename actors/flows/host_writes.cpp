#include "actors/flows/host_writes.hpp"

#include <fmt/format.h>

#include "core/base/log.hpp"
#include "project/merge/host_writer.hpp"
#include "store/tables/applies.hpp"
#include "store/tables/experiments.hpp"

namespace sandbox::actors {
namespace {

using Record = std::shared_ptr<const ApplyRecord>;

/// The worker holds the lock too, in case the actor dies first.
template <class Work>
auto with_writer(Actor& self, const MergeLock& lock, const Record& record, Work work) {
  return self.offload([lock, record, work, &state = self.state_directory()] {
    project::ProjectFolder project(record->project_path);
    project::HostWriter writer(project, state, record->id, record->steps);
    return work(writer, state);
  });
}

/// Rolls it back, or clears up after it. Only one that was abandoned starts with `notes`. They stay with the
/// experiment, as do any warnings.
Task<Strings> settle_one(Actor& self, const MergeLock& lock, const Record& record, ApplyState state,
                         Strings notes = {}) {
  if (state == ApplyState::switching) {
    const auto switch_back = [is_abandoned = !notes.empty()](project::HostWriter& writer,
                                                             const auto& /*state*/) {
      if (is_abandoned) writer.replace_lost_files();
      return writer.switch_back();
    };
    append(notes, co_await with_writer(self, lock, record, switch_back));
    // While it is `switching`, a hidden file that is missing means that it was put in place.
    co_await self.write_store(store::set_apply_state, record->id, ApplyState::staging);
  }
  const bool counts = state == ApplyState::clearing;
  const auto remove_hidden_files = [counts](project::HostWriter& writer,
                                            const store::StateDirectory& directory) {
    // A power cut must not bring back a record that needs those files.
    directory.flush({});
    if (counts) return writer.clear_up();
    writer.unstage();
    return Strings();
  };
  append(notes, co_await with_writer(self, lock, record, remove_hidden_files));
  co_await self.write_store([=](Database& database) {
    counts ? store::close_apply(database, *record) : store::forget_apply(database, record->id);
    store::add_warnings(database, record->experiment_id, notes);
  });
  co_return notes;
}

struct Settled {
  MergeLock lock;
  Strings notes;
  /// By project.
  std::map<std::string, Error> failures;
};

Task<Settled> lock_and_settle(Actor& self) {
  Settled settled;
  settled.lock = co_await self.offload([&state = self.state_directory()] {
    return MergeLock{state.lock_for_merging(), state.lease_contents()};
  });
  auto records = co_await self.read_store(store::load_unsettled_applies);
  for (; !records.empty(); records.pop_back()) {
    const auto record = std::make_shared<const ApplyRecord>(std::move(records.back()));
    const auto subject = fmt::format("An {} of {} in {} was cut short", record->undoes ? "undo" : "apply",
                                     record->experiment_id, record->project_path);
    const auto* verb = record->state == ApplyState::clearing ? "completed" : "rolled back";
    auto notes = co_await result_of(settle_one(self, settled.lock, record, record->state,
                                               {fmt::format("{}, and has been {}.", subject, verb)}));
    if (!notes) {
      notes.error().message.insert(0, fmt::format("{}, and cannot be {} yet. ", subject, verb));
      notes.error().message +=
          " To give it up, destroy that experiment and run `sandbox-mcp prune --older-than 0`.";
      settled.failures.emplace(record->project_path, notes.error());
    }
    for (const auto& note : notes ? *notes : Strings{notes.error().message}) {
      log::warning("apply_cut_short", {{"experiment_id", record->experiment_id}, {"reason", note}});
      settled.notes.push_back(note);
    }
  }
  co_return settled;
}

/// Stops at the first conflict or error. `reached` then says what must be rolled back.
Task<std::optional<Conflict>> carry_out(Actor& self, const MergeLock& lock, const Record& record,
                                        ApplyState& reached) {
  const auto stage = [](project::HostWriter& writer, const store::StateDirectory& directory) {
    directory.flush({});
    return writer.stage();
  };
  const auto switch_over = [record](project::HostWriter& writer, const store::StateDirectory& directory) {
    // What an undo needs is soon nowhere else.
    Strings digests;
    for (const auto& step : record->steps) {
      if (step.from && !step.from->digest.empty()) digests.push_back(step.from->digest);
    }
    directory.flush(digests);
    return writer.switch_over();
  };
  if (auto conflict = co_await with_writer(self, lock, record, stage)) co_return conflict;
  co_await self.write_store(store::set_apply_state, record->id, ApplyState::switching);
  reached = ApplyState::switching;
  if (auto conflict = co_await with_writer(self, lock, record, switch_over)) co_return conflict;
  co_await self.write_store([record](Database& database) { store::commit_apply(database, *record); });
  reached = ApplyState::clearing;
  co_return std::nullopt;
}

}  // namespace

Task<MergeLock> lock_for_merging(Actor& self, const std::string& project_path) {
  const auto settled = co_await lock_and_settle(self);
  if (settled.failures.contains(project_path)) throw Error(settled.failures.at(project_path));
  co_return settled.lock;
}

Task<Strings> settle_applies(Actor& self) {
  if (!co_await self.read_store(store::has_unsettled_applies)) co_return {};
  co_return (co_await self.in_child("settle", lock_and_settle)).notes;
}

Task<HostWrite> write_to_host(Actor& self, const MergeLock& lock, ApplyRecord planned) {
  const auto record = std::make_shared<const ApplyRecord>(std::move(planned));
  co_await self.write_store([record](Database& database) { store::add_apply(database, *record); });
  auto reached = ApplyState::staging;
  const auto conflict = co_await result_of(carry_out(self, lock, record, reached));
  const auto notes = co_await result_of(settle_one(self, lock, record, reached));
  if (conflict && notes) co_return {*conflict, *notes};
  if (reached == ApplyState::clearing) {
    co_return {
        .warnings = {"Hidden .sandbox-mcp-* files may stay in the project until sandbox-mcp next starts. " +
                     notes.error().message}};
  }
  auto error = conflict ? notes.error() : conflict.error();
  error.message += notes ? " The project is as it was."
                         : " What was begun in the project is rolled back when sandbox-mcp next starts.";
  for (const auto& note : notes.value_or(Strings())) error.message += " " + note;
  throw Error(error);
}

}  // namespace sandbox::actors

#include "actors/flows/snapshots.hpp"

#include <fmt/format.h>

#include "actors/flows/edit_survey.hpp"
#include "actors/flows/fork_filling.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/queries.hpp"
#include "actors/flows/services/copying.hpp"
#include "core/backend/labels.hpp"
#include "core/base/log.hpp"
#include "project/files/stamps.hpp"
#include "store/tables/environments.hpp"
#include "store/tables/snapshots.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

/// While it is held, others know that the snapshot is still being saved.
std::shared_ptr<store::ExperimentLock> lock_new(Actor& self, const Snapshot& snapshot) {
  if (auto lock = self.state_directory().try_lock(snapshot.id)) return lock;
  throw internal_error(std::runtime_error("a new snapshot's id is taken"));
}

Task<Snapshot> make_image(Actor& self, const Snapshot& snapshot) {
  const auto& source = snapshot.source;
  const auto& id = snapshot.id;
  // A stopped one has its last notes.
  co_await result_of(prepare_for_copies(self, source));
  const auto parts = snapshot.environment_key ? SavedSnapshot{} : co_await save_services(self, snapshot);
  const auto method = snapshot.environment_key ? &SavesSnapshots::save_template
                      : snapshot.is_retired    ? &SavesSnapshots::save_for_forks
                                               : &SavesSnapshots::save_snapshot;
  auto saved = co_await self.use_engine([id, ref = ref_to(source), method](Backend& backend) {
    return std::invoke(method, backend.part<SavesSnapshots>(ref.base_image), ref, id);
  });
  saved.size_bytes += parts.size_bytes;
  append(saved.warnings, parts.warnings);
  auto strays = (co_await result_of(in_sandbox(self, source, &Guest::list_strays, IfStopped::fail)))
                    .value_or(Strings());
  for (auto& line : strays) line = "'" + printable(abbreviate(trim(line), 60)) + "'";
  if (!strays.empty()) {
    saved.warnings.push_back(fmt::format(
        "A copy does not have these processes: {}. Start a program with keep_running to have it in copies.",
        some_of(strays)));
  }
  const auto untouched = co_await find_untouched_files(self, source);
  co_return co_await self.write_store([=](Database& database) {
    store::complete_snapshot(database, id, saved, untouched);
    return store::load_snapshot(database, id);
  });
}

/// Makes the image for a stored snapshot, and stores how that went.
Task<Snapshot> save(Actor& self, const Snapshot& snapshot, const Caller& caller) {
  caller.report("Copying the sandbox's files");
  auto saved = co_await result_of(make_image(self, snapshot));
  if (!saved) {
    // If this fails, its free lock tells too.
    co_await result_of(self.write_store(store::fail_snapshot, snapshot.id, saved.error().message));
  }
  co_return unwrap(std::move(saved));
}

Task<> enrol_and_save(Actor& self, const Snapshot& snapshot, EnrolAll forks, const Caller& caller) {
  const auto lock = lock_new(self, snapshot);
  forks.also = [snapshot](Database& database) { store::add_snapshot(database, snapshot, 0); };
  co_await self.ask(self.runtime().registry(), std::move(forks));
  co_await save(self, snapshot, caller);
  caller.report("Starting the forks");
}

Task<> enrol_filled(Actor& self, const Snapshot& snapshot, EnrolAll forks, const FilledForks& filled) {
  for (std::size_t index = 0; index < forks.plans.size(); ++index) {
    const auto& taken = *filled.spares.at(index);
    auto& plan = forks.plans[index].first;
    plan.experiment.id = taken.id;
    plan.spare = taken.spare;
    forks.locks.emplace(taken.id, taken.lock);
  }
  forks.also = [snapshot, size_bytes = filled.size_bytes, untouched = filled.untouched,
                image_snapshot = filled.image_snapshot](Database& database) {
    store::add_snapshot(database, snapshot, 0);
    store::mark_imageless(database, snapshot.id, image_snapshot);
    store::complete_snapshot(database, snapshot.id, {size_bytes}, untouched);
  };
  co_await self.ask(self.runtime().registry(), std::move(forks));
  for (const auto& taken : filled.spares) taken->keep();
}

Task<> answer_with_forks(Actor& self, Strings objectives, std::vector<Pending<Created>> creations,
                         Reply<std::vector<Created>> reply) {
  std::vector<Created> forks;
  std::map<std::size_t, Error> failures;
  for (std::size_t index = 0; index < creations.size(); ++index) {
    auto made = co_await result_of(std::move(creations[index]));
    if (made) forks.push_back(std::move(*made));
    if (!made) failures.emplace(index, made.error());
  }
  if (forks.empty()) co_return reply.fail(failures.at(0));
  // Those that were quick are ready, and their ids reach nobody.
  if (reply.caller().cancellation.stop_requested()) {
    for (const auto& made : forks) {
      route(self.runtime().registry(), Destroy{made.experiment.id}, Reply<Destroyed>::ignored());
    }
  }
  for (const auto& [index, error] : failures) {
    reply.caller().warn(fmt::format("The fork for '{}' was not made. {}",
                                    abbreviate(objectives.at(index), 80), error.message));
  }
  reply(std::move(forks));
}

}  // namespace

Task<std::string> find_untouched_files(Actor& self, const Experiment& source) {
  const auto baseline = co_await self.read_store([id = source.id](Database& database) {
    return std::make_shared<const Baseline>(store::load_baseline(database, id).value_or(Baseline{}));
  });
  const auto find_untouched = [baseline, &settings = self.settings()](Guest& guest) {
    return project::find_untouched(*baseline, guest, settings);
  };
  // If the sandbox cannot tell, no file is known to be untouched, and its copies only have more to read.
  co_return (co_await result_of(in_sandbox(self, source, find_untouched, IfStopped::fail)))
      .value_or(std::string(baseline->entries.size(), 0));
}

void check_copyable(const Experiment& source, Backend& backend) {
  if (backend.part<SavesSnapshots>(source.base_image) == nullptr) {
    throw Error(ErrorCode::unsupported,
                "This backend cannot copy a sandbox. Call replay_experiment instead.");
  }
  if (source.status != ExperimentStatus::running) return;
  throw Error(
      ErrorCode::experiment_busy,
      fmt::format("A job is running in {}, and a copy would have its files half written. Wait for it with "
                  "get_job_result, or stop it with cancel_job; sandbox://experiments/{}/logs has its id.",
                  source.id, source.id),
      {{"experiment_id", source.id}, {"status", name_of(source.status)}});
}

Task<> take_snapshot(Actor& self, const Experiment& source, const TakeSnapshot& request,
                     const Reply<Snapshot>& reply) {
  const auto snapshot = plan_snapshot(source, request.name);
  if (reply.answered()) co_return;
  const auto lock = lock_new(self, snapshot);
  co_await self.write_store(store::add_snapshot, snapshot, self.settings().max_snapshots);
  const auto deadline = self.at_deadline(reply.caller(), [&] { reply(snapshot); });
  const auto saved = co_await result_of(save(self, snapshot, reply.caller()));
  // It may have replaced another. A failure here is left to the sweep.
  co_await result_of(release_snapshots(self));
  reply(saved);
}

Task<Snapshot> store_and_save(Actor& self, const Snapshot& snapshot, std::function<void(Database&)> also) {
  const auto lock = lock_new(self, snapshot);
  co_await self.write_store([snapshot, also = std::move(also)](Database& database) {
    store::add_snapshot(database, snapshot, 0);
    also(database);
  });
  co_return co_await save(self, snapshot, {});
}

Task<> make_forks(Actor& self, const Experiment& source, const Fork& request,
                  const Reply<std::vector<Created>>& reply) {
  const auto& caller = reply.caller();
  auto snapshot = plan_snapshot(source, std::nullopt);
  snapshot.is_retired = true;
  Strings variables;
  if (!source.environment_keys.empty()) {
    variables = co_await in_sandbox(self, source, &Guest::read_environment);
  }
  EnrolAll forks;
  std::vector<Pending<Created>> creations;
  for (const auto& objective : request.objectives) {
    auto [creation, created] =
        self.expect<Created>({.cancellation = caller.cancellation, .deadline = caller.deadline});
    forks.plans.emplace_back(plan_fork(snapshot, objective, variables, self.settings()), std::move(created));
    creations.push_back(std::move(creation));
  }
  caller.report("Copying the sandbox's files");
  auto filled =
      co_await fill_forks(self, source, forks.plans.at(0).first.experiment, creations.size(), caller);
  // They must not be made if their ids can reach nobody.
  if (!reply.is_wanted()) co_return send(self.runtime().registry(), RestockSpares{});
  // Each fork answers at the deadline, which may come while the snapshot is saved.
  auto [answered, done] = self.expect<Done>();
  self.launch(answer_with_forks(self, request.objectives, std::move(creations), reply), std::move(done));
  const auto saved = co_await result_of(filled ? enrol_filled(self, snapshot, std::move(forks), *filled)
                                               : enrol_and_save(self, snapshot, std::move(forks), caller));
  // With it go its locks, which are the forks' own from now on.
  filled.reset();
  if (!saved) reply.fail(saved.error());
  co_await answered;
  send(self.runtime().registry(), RestockSpares{});
}

Task<Snapshot> perform(Actor& self, const RemoveSnapshot& request, const Caller& caller) {
  auto snapshot = co_await self.write_store([id = request.id](Database& database) {
    store::retire_snapshot(database, id);
    return store::load_snapshot(database, id);
  });
  for (const auto& failure : co_await release_snapshots(self)) caller.warn(failure);
  co_return snapshot;
}

Task<std::vector<Snapshot>> perform(Actor& self, const ListSnapshots& request, const Caller& /*caller*/) {
  const auto stored =
      co_await self.read_store(request.of_environments ? store::list_environments : store::list_snapshots);
  const auto marked = co_await result_of(self.use_engine([snapshots = stored](Backend& backend) mutable {
    for (auto& it : snapshots) {
      auto* saver = backend.part<SavesSnapshots>(it.source.base_image);
      it.is_gone = it.size_bytes && saver != nullptr && saver->has_lost(it);
    }
    return snapshots;
  }));
  // If the engine is out of reach, none is known to be gone.
  co_return marked.value_or(stored);
}

Task<Snapshot> await_snapshot(Actor& self, const std::string& id, const std::stop_token& cancellation) {
  for (;; co_await self.sleep(std::chrono::milliseconds(5))) {
    // First, since whoever saves it lets go of the lock only after storing the outcome.
    const bool has_no_maker = self.state_directory().try_lock(id) != nullptr;
    auto snapshot = co_await self.read_store(store::load_snapshot, id);
    if (snapshot.size_bytes) co_return snapshot;
    if (!snapshot.error && !has_no_maker && !cancellation.stop_requested()) continue;
    throw Error(ErrorCode::sandbox_startup_failed,
                fmt::format("The files of {} were not copied. {}", snapshot.source.id,
                            snapshot.error.value_or("That was interrupted: try again.")),
                {{"snapshot", id}});
  }
}

Task<Strings> release_snapshots(Actor& self) {
  Strings failures;
  for (const auto& id : co_await self.read_store(store::spent_snapshots)) {
    // Its row goes first: from then on nothing can start from it, and if its image stays, a sweep finds that
    // unclaimed.
    const auto forget = [id, lock = self.state_directory().try_lock(id)](Database& database) {
      if (!store::has_snapshot(database, id)) return std::vector<EngineObject>();
      const auto snapshot = store::load_snapshot(database, id);
      constexpr auto kImage = EngineObject::Kind::snapshot;
      std::vector<EngineObject> images{
          {.kind = kImage, .id = id, .role = snapshot.environment_key ? labels::kEnvironmentRole : ""}};
      for (const auto& service : snapshot.source.services)
        images.push_back({kImage, part_of_snapshot(id, service)});
      return lock && store::forget_if_spent(database, id) ? images : std::vector<EngineObject>();
    };
    const auto images = co_await self.write_store(forget);
    if (images.empty()) continue;
    const auto removed = co_await result_of(self.use_engine([images](Backend& backend) {
      for (const auto& image : images) backend.remove(image);
    }));
    if (removed) continue;
    log::warning("snapshot_not_removed", {{"snapshot_id", id}, {"reason", removed.error().message}});
    failures.push_back(
        fmt::format("The image of {} is left for the next prune. {}", id, removed.error().message));
  }
  co_return failures;
}

}  // namespace sandbox::actors

#include <fmt/format.h>

#include "actors/flows/creation.hpp"
#include "actors/flows/environments/planning.hpp"
#include "actors/flows/host_writes.hpp"
#include "actors/flows/origin.hpp"
#include "actors/flows/sweep.hpp"
#include "actors/framework/spawn.hpp"
#include "actors/spares.hpp"
#include "core/base/ids.hpp"
#include "core/base/log.hpp"
#include "core/base/metrics.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/replays.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {
namespace {

constexpr std::string_view kPersistence = "persistence";
constexpr std::string_view kStoreReader = "store_reader";
constexpr std::string_view kDockerClient = "docker_client";
constexpr std::string_view kRunManager = "run_manager";
constexpr std::string_view kExperiment = "experiment";
constexpr std::array kServices{kPersistence, kStoreReader, kDockerClient, kRunManager};

/// An actor that dies more often than this stays down for the rest of the window, so that a fault cannot
/// spin.
constexpr std::size_t kMaxRestarts = 3;
constexpr auto kRestartWindow = 60s;

class Registry : public Actor {
 public:
  using Address = RegistryAddress;

  Task<> handle(CreateExperiment request, Reply<Created> reply) {
    auto plan = co_await plan_creation(*this, request);
    // Or it could copy half of an apply.
    for (const auto& notice : co_await settle_applies(*this)) reply.caller().warn(notice);
    co_await plan_environment(*this, plan);
    const bool has_spare = spares_.offer_to(plan);
    const bool builds = has_environment(plan);
    auto model = plan.experiment;
    auto [creation, created] = expect<Created>(reply.caller());
    const auto stored = co_await result_of(handle(EnrolAll{{{std::move(plan), std::move(created)}}}));
    if (has_spare) spares_.end_offer(model.id, stored.has_value());
    const auto made = co_await result_of(std::move(creation));
    reply(made);
    if (made) spares_.remove_outdated(made->experiment);
    // The next one like it starts from the environment that this one has cached.
    if (made && !model.parent_id && builds) {
      const auto built =
          made->experiment.environment.cached ? made->experiment : co_await once_cached(model.id);
      if (built.environment.snapshot_id) {
        model.snapshot_id = built.environment.snapshot_id;
        model.base_image = built.base_image;
        model.wanted_user = built.wanted_user;
      }
    }
    // A failure may be the model's own fault, unless a spare like it has started before.
    if (made || has_spare) spares_.want_like(model);
  }

  Task<> handle(Enrol request, Reply<Created> reply) {
    return handle(EnrolAll{{{std::move(request.plan), std::move(reply)}}});
  }

  Task<> handle(EnrolAll request) {
    const auto stored = co_await result_of(enrol(request));
    if (stored) co_return;
    for (const auto& [plan, created] : request.plans) created.fail(stored.error());
    throw Error(stored.error());
  }

  std::size_t handle(CountSpares request) { return spares_.count_ready(request.model); }

  Task<TakeSpares::Response> handle(TakeSpares request) {
    return spares_.take(std::move(request.model), request.count);
  }

  void handle(RestockSpares /*request*/) { spares_.restock(); }

  RunManagerAddress handle(ResolveRunManager /*request*/) { return run_manager_; }

  ExperimentAddress handle(Resolve request) { return experiment(request.experiment_id); }

  Task<ExperimentAddress> handle(ResolveJob request) {
    co_return experiment(co_await read_store(store::experiment_of_job, request.job_id));
  }

  Done handle(Retire request) {
    experiments_.erase(request.experiment_id);
    return {};
  }

  void handle(StartChild request) { start_child(request.kind, std::move(request.body)); }

 private:
  struct Crashes {
    std::int64_t restarts = 0;
    std::deque<Instant> recent;
    bool held_down = false;
  };

  void start() override {
    runtime().publish(address<Address>());
    for (const auto kind : kServices) spawn_kind(kind, std::string(kind));
    if (context().keeps_house) launch(keep_sweeping());
  }

  Task<> keep_sweeping() {
    std::chrono::milliseconds interval = 10min;
    if (settings().expire_after.count() != 0) interval = std::min(interval, settings().expire_after / 2);
    for (;; co_await sleep(interval)) {
      const auto swept = co_await result_of(in_child("sweep", sweep));
      swept ? log::info("sweep_ended") : log::warning("sweep_failed", {{"reason", swept.error().message}});
    }
  }

  /// A creation keeps its turn until its environment is saved.
  Task<Experiment> once_cached(std::string id) {
    co_await ask(experiment(id), Recover{});
    co_return co_await read_store(store::load_experiment, id);
  }

  Task<> enrol(const EnrolAll& request) {
    std::vector<Experiment> records;
    std::vector<Mail<Provision>> admitted;
    for (const auto& [plan, created] : request.plans) {
      // Locked before it is stored, or another server would take it for abandoned.
      const auto& id = plan.experiment.id;
      auto lock = request.locks.contains(id) ? request.locks.at(id) : spares_.lock_of(id);
      if (!lock) lock = state_directory().try_lock(id);
      if (!lock) throw internal_error(std::runtime_error("a new experiment's id is taken"));
      records.push_back(plan.experiment);
      admitted.push_back({{plan, std::move(lock)}, created});
    }
    const bool shares_slot = !request.plans.empty() && request.plans.front().first.shares_slot;
    co_await write_store(
        [records, also = request.also,
         capacity = shares_slot ? INT32_MAX : settings().max_concurrent_experiments](Database& database) {
          if (also) also(database);
          if (records.size() > 1)
            store::check_capacity(database, capacity, std::ssize(records), records[0].slots());
          for (const auto& record : records) {
            store::add_experiment(database, record, capacity);
            if (record.snapshot_id) store::link_to_snapshot(database, record);
            if (record.replay_of) store::add_replay_steps(database, record);
          }
        });
    for (const auto& [provision, created] : admitted) {
      send(experiment(provision.plan.experiment.id), provision, created);
    }
  }

  ExperimentAddress experiment(const std::string& id) {
    if (!id_number(id, kExperimentPrefix)) throw experiment_not_found(id);
    if (crashes_.contains(id) && crashes_[id].held_down) {
      throw Error(
          ErrorCode::internal_error,
          fmt::format(
              "Experiment {} keeps crashing the actor that serves it, and is resting for a minute; the "
              "server's log has the cause. Call again then.",
              id),
          {{"experiment_id", id}});
    }
    if (!experiments_.contains(id)) spawn_kind(kExperiment, id);
    return experiments_.at(id);
  }

  void spawn_kind(std::string_view kind, const std::string& id) {
    const ActorIdentity identity{
        .id = id, .kind = std::string(kind), .restarts = crashes_.contains(id) ? crashes_[id].restarts : 0};
    if (kind == kPersistence || kind == kStoreReader) {
      const auto access = kind == kPersistence ? store::Access::write : store::Access::read;
      runtime().publish(spawn_persistence(*this, identity, access), access);
    }
    if (kind == kDockerClient) runtime().publish(spawn_docker_client(*this, identity));
    if (kind == kRunManager) run_manager_ = spawn_run_manager(*this, identity);
    if (kind == kExperiment) experiments_[id] = spawn_experiment(*this, identity);
  }

  void child_ended(const ActorIdentity& child, bool crashed) override {
    if (crashed && (child.kind == kExperiment || std::ranges::count(kServices, child.kind) > 0)) {
      launch(restart(child));
    }
  }

  Task<> restart(ActorIdentity child) {
    experiments_.erase(child.id);
    auto& crashes = crashes_[child.id];
    std::erase_if(crashes.recent, [this](Instant time) { return now() - time >= kRestartWindow; });
    crashes.recent.push_back(now());
    if (crashes.recent.size() > kMaxRestarts) {
      log::error("actor_held_down", {{"actor", child.id}});
      crashes.held_down = true;
      co_await sleep(kRestartWindow);
      crashes.held_down = false;
    }
    log::warning("actor_restarted", {{"actor", child.id}, {"restarts", ++crashes.restarts}});
    metrics::count(metrics::Counter::actor_restarts, child.kind);
    spawn_kind(child.kind, child.id);
    if (child.kind == kExperiment) tell(experiments_.at(child.id), Recover{});
  }

  Spares spares_{*this};
  RunManagerAddress run_manager_;
  std::map<std::string, ExperimentAddress> experiments_;
  std::map<std::string, Crashes> crashes_;
};

}  // namespace

RegistryAddress spawn_registry(Runtime& runtime) {
  return spawn<Registry>(runtime, {.id = "registry", .kind = "registry"});
}

}  // namespace sandbox::actors

#include "actors/registry.hpp"

#include <fmt/format.h>

#include "actors/creation_plans.hpp"
#include "actors/docker_client.hpp"
#include "actors/experiment/experiment.hpp"
#include "actors/framework/spawn.hpp"
#include "actors/persistence.hpp"
#include "actors/runs/run_manager.hpp"
#include "actors/spares.hpp"
#include "actors/tasks/host_writes.hpp"
#include "actors/tasks/recovery.hpp"
#include "core/ids.hpp"
#include "core/log.hpp"
#include "core/metrics.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"
#include "store/replays.hpp"
#include "store/snapshots.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kPersistence = "persistence";
constexpr std::string_view kDockerClient = "docker_client";
constexpr std::string_view kRunManager = "run_manager";
constexpr std::string_view kExperiment = "experiment";
constexpr std::string_view kSweep = "sweep";

/// An actor that dies more often than this stays down for the rest of the window, so that a fault cannot
/// spin.
constexpr std::size_t kMaxRestarts = 3;
constexpr auto kRestartWindow = 60s;

class Registry : public Actor {
 public:
  using Address = RegistryAddress;

  void handle(CreateExperiment request, Reply<Created> reply) {
    plan_creation(*this, request).then(reply, [this, reply](ExperimentPlan plan) {
      // Or it could copy half of an apply.
      settle_applies(*this).then(reply, [this, plan, reply](const std::vector<std::string>& notices) mutable {
        for (const auto& notice : notices) reply.caller().warn(notice);
        const auto enrolled = spares_.offer_to(plan);
        handle(EnrolAll{{{plan, spares_.restock_after(plan, reply)}}}, enrolled);
      });
    });
  }

  void handle(Enrol request, Reply<Created> reply) {
    handle(EnrolAll{{{std::move(request.plan), std::move(reply)}}}, Reply<Done>::ignored());
  }

  void handle(EnrolAll request, Reply<Done> reply) {
    const Reply<Done> enrolled([plans = request.plans, reply](const Result<Done>& stored) {
      reply(stored);
      for (const auto& [plan, created] : plans) {
        if (!stored) created.fail(stored.error());
      }
    });
    attempt(enrolled, [&] { enrol(request, enrolled); });
  }

  void handle(ResolveRunManager /*request*/, Reply<RunManagerAddress> reply) { reply(run_manager_); }

  void handle(Resolve request, Reply<ExperimentAddress> reply) { reply(experiment(request.experiment_id)); }

  void handle(ResolveJob request, Reply<ExperimentAddress> reply) {
    read_store([request](store::Database& database) {
      return store::experiment_of_job(database, request.job_id);
    }).then(reply, [this, reply](std::string id) { reply(experiment(id)); });
  }

  void handle(Retire request, Reply<Done> reply) {
    experiments_.erase(request.experiment_id);
    reply(Done{});
  }

  void handle(StartTask request) { start_task(request.kind, std::move(request.body)); }

 private:
  struct Crashes {
    std::int64_t restarts = 0;
    std::deque<Instant> recent;
    bool held_down = false;
  };

  void start() override {
    runtime().publish(address<Address>());
    launch(kPersistence, std::string(kPersistence));
    launch(kDockerClient, std::string(kDockerClient));
    launch(kRunManager, std::string(kRunManager));
    if (runtime().context().keeps_house) start_task(std::string(kSweep), sweep);
  }

  void enrol(const EnrolAll& request, const Reply<Done>& reply) {
    std::vector<Experiment> records;
    std::vector<Mail<Provision>> admitted;
    for (const auto& [plan, created] : request.plans) {
      // Locked before it is stored, or another server would take it for abandoned.
      auto lock = spares_.lock_of(plan.experiment.id);
      if (!lock) lock = state_directory().try_lock(plan.experiment.id);
      if (!lock) throw internal_error(std::runtime_error("a new experiment's id is taken"));
      records.push_back(plan.experiment);
      admitted.push_back({{plan, std::move(lock)}, created});
    }
    write_store([records, also = request.also,
                 capacity = settings().max_concurrent_experiments](store::Database& database) {
      if (also) also(database);
      if (records.size() > 1) store::check_capacity(database, capacity, std::ssize(records));
      for (const auto& record : records) {
        store::add_experiment(database, record, capacity);
        if (record.snapshot_id) store::link_to_snapshot(database, record);
        if (record.replay_of) store::add_replay_steps(database, record);
      }
    }).then(reply, [this, admitted, reply](Done stored) {
      for (const auto& [provision, created] : admitted)
        send(experiment(provision.plan.experiment.id), provision, created);
      reply(stored);
    });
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
    if (!experiments_.contains(id)) launch(kExperiment, id);
    return experiments_.at(id);
  }

  void launch(std::string_view kind, const std::string& id) {
    const ActorIdentity identity{
        .id = id, .kind = std::string(kind), .restarts = crashes_.contains(id) ? crashes_[id].restarts : 0};
    if (kind == kPersistence) runtime().publish(spawn_persistence(*this, identity));
    if (kind == kDockerClient) runtime().publish(spawn_docker_client(*this, identity));
    if (kind == kRunManager) run_manager_ = spawn_run_manager(*this, identity);
    if (kind == kExperiment) experiments_[id] = spawn_experiment(*this, identity);
  }

  void child_ended(const ActorIdentity& child, bool crashed) override {
    if (child.kind == kSweep) {
      after(sweep_interval(settings()), [this] { start_task(std::string(kSweep), sweep); });
    }
    if (!crashed || (child.kind != kExperiment && child.kind != kPersistence && child.kind != kDockerClient &&
                     child.kind != kRunManager)) {
      return;
    }
    experiments_.erase(child.id);
    auto& crashes = crashes_[child.id];
    std::erase_if(crashes.recent, [this](Instant time) { return now() - time >= kRestartWindow; });
    crashes.recent.push_back(now());
    if (crashes.recent.size() <= kMaxRestarts) return restart(child);
    log::error("actor_held_down", {{"actor", child.id}});
    crashes.held_down = true;
    after(kRestartWindow, [this, child] { restart(child); });
  }

  void restart(const ActorIdentity& child) {
    auto& crashes = crashes_[child.id];
    crashes.held_down = false;
    log::warning("actor_restarted", {{"actor", child.id}, {"restarts", ++crashes.restarts}});
    metrics::count(metrics::Counter::actor_restarts, child.kind);
    launch(child.kind, child.id);
    if (child.kind == kExperiment) send(experiments_.at(child.id), Recover{}, Reply<Done>::ignored());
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

#include "actors/experiment/autosave.hpp"
#include "actors/experiment/disk_watch.hpp"
#include "actors/experiment/job_queries.hpp"
#include "actors/experiment/job_queue.hpp"
#include "actors/experiment/turns.hpp"
#include "actors/experiment/waking.hpp"
#include "actors/flows/creation.hpp"
#include "actors/flows/job_planning.hpp"
#include "actors/flows/looks.hpp"
#include "actors/flows/snapshots.hpp"
#include "actors/flows/stored_contents.hpp"
#include "actors/flows/teardown.hpp"
#include "actors/flows/visits.hpp"
#include "actors/framework/spawn.hpp"
#include "core/base/log.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/reports.hpp"

namespace sandbox::actors {
namespace {

void check_unused(const Experiment& experiment, Timestamp since) {
  if (experiment.has_live_sandbox() && experiment.expires_at.value_or(experiment.used_at) < since &&
      experiment.status != ExperimentStatus::running) {
    return;
  }
  throw Error(ErrorCode::experiment_busy, "It is in use, or has been destroyed meanwhile.");
}

class ExperimentActor : public Actor {
 public:
  using Address = ExperimentAddress;

  Task<> handle(Provision request, Reply<Created> reply) {
    const auto turn = turns_.take_first(request.plan.experiment, std::move(request.lock));
    const auto& caller = reply.caller();
    const auto self = address<Address>();
    auto deadline = at_deadline(caller, [&] { launch(created_so_far(), reply); });
    // A caller who gives up never learns the id, so nobody else would free the slot.
    std::optional<std::stop_callback<std::function<void()>>> on_abandoned(
        std::in_place, caller.cancellation, [self] { tell(self, Destroy{.discard_changes = true}); });
    const auto report = [self, caller](const Progress& made) {
      send(self, CreationProgress{made.text});
      caller.report(made.text, made.fraction);
    };
    auto made =
        co_await result_of(in_child("provision", provision, self, std::move(request.plan),
                                    Caller{.on_progress = report, .cancellation = creation_.get_token()}));
    deadline.cancel();

    const auto due = made ? std::exchange(made->due_entry, {}) : std::nullopt;
    auto created = co_await write_store(store_outcome, id(), made);
    turns_.saw(created.experiment);
    log::info("creation_ended", {{"experiment_id", id()}, {"status", name_of(created.experiment.status)}});
    if (made && made->experiment.replay_of) autosave_.note_work();
    if (!created.experiment.lasting_jobs.empty()) disk_.note_work();
    // Or a power cut could take the record, and a sweep then the sandbox with its work.
    launch(flush_store(*this), Reply<Done>::ignored());
    made ? reply(std::move(created)) : reply.fail(made.error());
    on_abandoned.reset();
    if (due) co_await in_child("cache", save_after_creation, *turns_.last_seen(), *due);
  }

  void handle(CreationProgress progress) { progress_ = std::move(progress.text); }

  Task<> handle(RunDuringCreation request, Reply<Job> reply) {
    disk_.note_work(request.experiment);
    const auto [address, job] = co_await jobs_.submit(request.experiment, request.job, turns_.held_lock());
    request.background ? reply(job) : send(address, QueryJob{.intent = Intent::attend}, reply);
  }

  Task<> handle(StartLastingJobs request) {
    const auto keeps = co_await result_of(start_keeping_work(*this, request.experiment));
    // The next save tries again.
    if (!keeps) log::warning("work_not_kept", {{"experiment_id", id()}, {"reason", keeps.error().message}});
    request.experiment.lasting_jobs = (co_await read_store(store::load_experiment, id())).lasting_jobs;
    co_await jobs_.follow_lasting(request.experiment, JobQueue::Start::anew);
  }

  Task<> handle(Execute request, Reply<Job> reply) {
    const auto turn = co_await take_usable(Purpose::change, reply);
    const auto job = plan_job(request, JobKind::command, turn.experiment, settings());
    co_await enter(turn);
    co_await check_runnable(*this, turn.experiment, job);
    co_await submit(turn, job, request.background, reply, {.output = request.on_output});
  }

  Task<> handle(RunTests request, Reply<Job> reply) {
    const auto turn = co_await take_usable(Purpose::change, reply);
    co_await enter(turn);
    const auto job = co_await plan_tests(*this, turn.experiment, request);
    co_await submit(turn, job, request.background, reply);
  }

  Task<> handle(RunJob request, Reply<Job> reply) {
    // The run waits for another server by itself, so that no call queues up behind it here.
    const auto turn = co_await take_usable(Purpose::use, reply);
    if (!turn.lock) throw held_by_another_server(id());
    request.job.launch.idle_limit = turn.experiment.idle_limit;
    co_await enter(turn);
    co_await submit(turn, request.job, false, reply, request.tap);
  }

  Task<Experiment> handle(Enter /*request*/, Reply<Experiment> reply) {
    const auto turn = co_await take_usable(Purpose::use, reply);
    // With no job to explain the lock, the other server may be tearing the sandbox down.
    if (!turn.lock && turn.experiment.status != ExperimentStatus::running) throw held_by_another_server(id());
    co_await enter(turn, reply.caller());
    co_return turn.experiment;
  }

  Task<std::shared_ptr<Guest>> handle(OpenSandbox /*request*/, Reply<std::shared_ptr<Guest>> reply) {
    const auto turn = co_await take_usable(Purpose::watch, reply);
    co_await enter(turn, reply.caller());
    disk_.note_work();
    co_return (co_await ask_engine(Connect{.ref = ref_to(turn.experiment), .serves_proxy = true})).guest;
  }

  Task<> handle(JobEnded report) {
    if (!report.job.is_lasting()) autosave_.note_work();
    return jobs_.ended(std::move(report.job));
  }

  Task<> handle(QueryJob query, Reply<Job> reply) {
    // Only a turn can tell whether this actor has a sandbox to own.
    if (!turns_.last_seen()) launch(handle(Recover{}, Reply<Done>::ignored()));
    if (const auto& seen = turns_.last_seen(); !seen || !seen->lasting_jobs.empty()) disk_.resume();
    return queries_.answer(std::move(query), std::move(reply));
  }

  Task<Report> handle(GetReport request, Reply<Report> reply) {
    const auto answer_late = [&](const Error& cause) { launch(last_report(cause), reply); };
    const auto turn = co_await result_of(turns_.take(Purpose::watch, reply.caller(), answer_late));
    if (!turn) co_return co_await last_report(turn.error());
    const auto entered = co_await result_of(enter_to_visit(*turn, reply.caller()));
    if (!entered) co_return co_await last_report(entered.error());
    co_return co_await visit("report", *turn, request, reply.caller());
  }

  template <Request R>
    requires(Visits::kHas<R>)
  Task<typename R::Response> handle(R request, ReplyTo<R> reply) {
    if (R::kKind.purpose == Purpose::change) autosave_.note_work();
    const auto turn = co_await turns_.take(R::kKind.purpose, reply);
    if (R::kKind.purpose == Purpose::change) check_usable(turn);
    co_await enter_to_visit(turn, reply.caller());
    co_return co_await visit(R::kKind.name, turn, std::move(request), reply.caller());
  }

  Task<> handle(TakeSnapshot request, Reply<Snapshot> reply) {
    const auto turn = co_await take_for_copying(reply);
    co_await in_child("snapshot", take_snapshot, turn.experiment, request, reply);
  }

  Task<> handle(Fork request, Reply<std::vector<Created>> reply) {
    const auto turn = co_await take_for_copying(reply);
    co_await in_child("fork", make_forks, turn.experiment, request, reply);
  }

  Task<> handle(Recover /*request*/, Reply<Done> reply) { co_await turns_.take(Purpose::watch, reply); }

  Task<> handle(SaveWork /*request*/, Reply<Done> reply) { return autosave_.save(std::move(reply)); }

  Task<Destroyed> handle(Destroy request, Reply<Destroyed> reply) {
    if (!request.unused_since) creation_.request_stop();
    if (request.discard_changes && !request.unused_since) send(runtime().docker_client(), Disconnect{id()});
    const auto turn = co_await turns_.take(Purpose::change, reply);
    const auto& experiment = turn.experiment;
    if (request.unused_since) check_unused(experiment, *request.unused_since);

    Destroyed outcome{.already_destroyed = experiment.status == ExperimentStatus::destroyed};
    TornDown removal;
    // For whoever sees the container go before the record says why.
    const auto mark = outcome.already_destroyed ? nullptr : state_directory().mark_destroying(id());
    if (!outcome.already_destroyed) {
      co_await begin_destroy(*this, experiment, request);
      outcome.jobs_cancelled = co_await jobs_.cancel_all();
      removal = co_await in_child("teardown", tear_down, experiment, request);
      outcome.container_removed = removal.container_removed;
    }
    if (request.unused_since && !experiment.identifier) {
      removal.warnings.push_back("It expired, having gone unused since " + format_time(experiment.used_at) +
                                 ". Its patch is kept.");
    }
    outcome.report = co_await record_destroyed(
        *this, experiment, request.unused_since ? "expired" : "requested", removal.warnings);
    turns_.saw(outcome.report.experiment);
    co_return outcome;
  }

 private:
  void check_usable(const Turn& turn) const {
    require_sandbox(turn.experiment);
    // A destroy that waits for the engine stands, whereas one that another server is at may yet be refused.
    if (turn.lock && turn.experiment.destroy_step) {
      throw Error(ErrorCode::experiment_destroyed,
                  "Experiment " + id() + " is being destroyed. Call create_experiment for a new one.",
                  {{"experiment_id", id()}});
    }
    // This server's policy counts, whichever server made the experiment.
    check_allowed(turn.experiment, settings());
  }

  template <class T>
  Task<Turn> take_usable(Purpose purpose, const Reply<T>& reply) {
    auto turn = co_await turns_.take(purpose, reply);
    check_usable(turn);
    co_return turn;
  }

  template <class T>
  Task<Turn> take_for_copying(const Reply<T>& reply) {
    auto turn = co_await take_usable(Purpose::change, reply);
    check_copyable(turn.experiment, context().backend);
    co_await enter(turn, reply.caller());
    // The copying answers at the deadline itself, with what it has made.
    turn.deadline.cancel();
    co_return turn;
  }

  /// Tells `caller` if the sandbox had to be started. A job learns that from the store.
  Task<> enter(const Turn& turn, const Caller& caller = {}) {
    if (turn.experiment.has_live_sandbox()) disk_.resume();
    if (const auto notice = co_await enter_sandbox(*this, turn.experiment, jobs_)) caller.warn(*notice);
  }

  /// Each visit knows how much it can do without a container. What was saved of a lost sandbox can be seen
  /// with no slot and no engine.
  Task<> enter_to_visit(const Turn& turn, const Caller& caller) {
    if (turn.experiment.has_live_sandbox()) check_allowed(turn.experiment, settings());
    if (turn.experiment.loss || turn.experiment.destroy_step == DestroyStep::removing) co_return;
    const auto entered = co_await result_of(enter(turn, caller));
    if (!entered && !is_container_gone(entered.error())) throw Error(entered.error());
  }

  template <Request R>
  Pending<typename R::Response> visit(const char* kind, const Turn& turn, R request, const Caller& caller) {
    return in_child(
        kind, [](Actor& child, const Visit& it, const R& asked) { return perform(child, it, asked); },
        Visit{.experiment = turn.experiment,
              .may_store = turn.lock != nullptr,
              .caller = {.on_warning = caller.on_warning, .cancellation = caller.cancellation}},
        std::move(request));
  }

  Task<> submit(const Turn& turn, const Job& job, bool background, const Reply<Job>& reply,
                const JobTap& tap = {}) {
    // A job must not run if its id can reach nobody.
    if (!reply.is_wanted()) co_return;
    disk_.note_work();
    const auto [address, stored] = co_await jobs_.submit(turn.experiment, job, turn.lock, tap);
    if (background && reply.is_wanted()) co_return reply(stored);
    send(address, reply.is_wanted() ? first_query(job) : QueryJob{.intent = Intent::cancel}, reply);
  }

  QueryJob first_query(const Job& job) {
    if (job.is_lasting()) return {.job_id = job.id, .intent = Intent::await_port, .wait_until = now() + 5s};
    if (job.kind == JobKind::interactive) return {.intent = Intent::exchange, .wait_until = now() + 10s};
    return {.intent = Intent::attend};
  }

  Task<Created> created_so_far() {
    auto created = co_await read_store(load_created, id());
    created.progress = progress_;
    co_return created;
  }

  Task<Report> last_report(Error cause) {
    auto report = co_await read_store(store::load_last_report, id());
    report.progress = progress_;
    if (report.experiment.status != ExperimentStatus::creating)
      report.warnings.push_back(stale_changes_warning(cause));
    co_return report;
  }

  void child_ended(const ActorIdentity& child, bool crashed) override {
    if (crashed) launch(jobs_.crashed(child.id));
  }

  std::string state() const override {
    return turns_.last_seen() ? name_of(turns_.last_seen()->status) : "loading";
  }

  /// With no sandbox there is nothing to own, so the actor leaves; a later call gets a new one.
  void after_message() override {
    const auto& experiment = turns_.last_seen();
    if (experiment && !experiment->has_live_sandbox()) {
      autosave_.cancel();
      if (experiment->status != ExperimentStatus::creating) disk_.cancel();
    }
    if (is_waiting() || !jobs_.empty()) return;
    if (retired_) return quit();
    if (experiment && experiment->has_live_sandbox()) return;
    launch(retire());
  }

  Task<> retire() {
    co_await result_of(ask(runtime().registry(), Retire{id()}));
    retired_ = true;
  }

  Turns turns_{*this};
  Autosave autosave_{*this, turns_};
  JobQueue jobs_{*this, turns_};
  JobQueries queries_{*this, turns_, jobs_};
  DiskWatch disk_{*this, jobs_};
  std::stop_source creation_;
  std::string progress_;
  bool retired_ = false;
};

}  // namespace

ExperimentAddress spawn_experiment(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<ExperimentActor>(parent, identity);
}

}  // namespace sandbox::actors

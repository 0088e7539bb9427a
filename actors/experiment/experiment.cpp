#include "actors/experiment/experiment.hpp"

#include "actors/experiment/autosave.hpp"
#include "actors/experiment/disk_watch.hpp"
#include "actors/experiment/job_queries.hpp"
#include "actors/experiment/job_queue.hpp"
#include "actors/experiment/turns.hpp"
#include "actors/experiment/waking.hpp"
#include "actors/framework/spawn.hpp"
#include "actors/tasks/job_planning.hpp"
#include "actors/tasks/looks.hpp"
#include "actors/tasks/provision.hpp"
#include "actors/tasks/sandbox_tasks.hpp"
#include "actors/tasks/snapshots.hpp"
#include "actors/tasks/teardown.hpp"
#include "core/log.hpp"
#include "store/reports.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;
using store::Database;
using Intent = QueryJob::Intent;

void check_unused(const Experiment& experiment, Timestamp since) {
  if (experiment.has_live_sandbox() && experiment.expires_at.value_or(experiment.used_at) < since &&
      experiment.status != ExperimentStatus::running) {
    return;
  }
  throw Error(ErrorCode::experiment_busy, "It is in use, or has been destroyed meanwhile.");
}

Error being_destroyed(const std::string& id) {
  return {ErrorCode::experiment_destroyed,
          "Experiment " + id + " is being destroyed. Call create_experiment for a new one.",
          {{"experiment_id", id}}};
}

Visit visit_of(const Turn& turn) {
  return {.experiment = turn.experiment, .may_store = turn.lock != nullptr};
}

class ExperimentActor : public Actor {
 public:
  using Address = ExperimentAddress;

  void handle(Provision request, Reply<Created> reply) {
    const auto turn = turns_.take_first(request.plan.experiment, std::move(request.lock));
    const auto& caller = reply.caller();
    const auto out_of_time = [this, reply] {
      read_store(with_id(load_created)).then(reply, [this, reply](Created created) {
        created.progress = progress_;
        reply(std::move(created));
      });
    };
    const auto report = [self = address<Address>(), caller](const Progress& made) {
      send(self, CreationProgress{made.text});
      caller.report(made.text, made.fraction);
    };
    const auto timer = caller.deadline ? at(*caller.deadline, out_of_time) : 0;
    // A caller who gives up never learns the id, so nobody else would free the slot.
    on_abandoned_.emplace(caller.cancellation, [self = address<Address>()] {
      send(self, Destroy{.discard_changes = true}, Reply<Destroyed>::ignored());
    });

    provision(*this, request.plan)
        .on_behalf_of({.on_progress = report, .cancellation = creation_.get_token()})
        .always([this, turn, reply, timer](Result<Experiment> made) {
          cancel(timer);
          end_creation(turn, std::move(made), reply);
        });
  }

  void handle(CreationProgress progress) { progress_ = std::move(progress.text); }

  void handle(RunDuringCreation request, Reply<Job> reply) {
    disk_.note_work();
    jobs_.submit(request.experiment, request.job, turns_.held_lock())
        .then(reply, [reply, background = request.background](JobQueue::Submitted submitted) {
          background ? reply(submitted.job)
                     : send(submitted.address, QueryJob{.intent = Intent::attend}, reply);
        });
  }

  void handle(StartEntrypoint request, Reply<Done> reply) {
    start_keeping_work(*this, request.experiment).always([=, this](const Result<Done>& keeps) {
      // The next save tries again.
      if (!keeps) log::warning("work_not_kept", {{"experiment_id", id()}, {"reason", keeps.error().message}});
      jobs_.follow_entrypoint(request.experiment).answer(reply);
    });
  }

  void handle(Execute request, Reply<Job> reply) {
    turns_.take(Purpose::change, reply, [=, this](Turn turn) {
      check_usable(turn);
      const auto job = plan_job(request, JobKind::command, turn.experiment, settings());
      enter(turn).then(reply, [=, this](const Notice& /*for the job*/) {
        check_runnable(*this, turn.experiment, job).then(reply, [=, this](Done /*runnable*/) {
          submit(turn, job, request.background, reply, {.output = request.on_output});
        });
      });
    });
  }

  void handle(RunTests request, Reply<Job> reply) {
    turns_.take(Purpose::change, reply, [=, this](Turn turn) {
      check_usable(turn);
      enter(turn).then(reply, [=, this](const Notice& /*for the job*/) {
        plan_tests(*this, turn.experiment, request).then(reply, [=, this](Job job) {
          submit(turn, job, request.background, reply);
        });
      });
    });
  }

  void handle(Enter /*request*/, Reply<Experiment> reply) {
    turns_.take(Purpose::look, reply, [=, this](Turn turn) {
      check_usable(turn);
      // With no job to explain the lock, the other server may be tearing the sandbox down.
      if (!turn.lock && turn.experiment.status != ExperimentStatus::running)
        throw held_by_another_server(id());
      enter(turn).then(reply, [turn, reply](const Notice& notice) {
        if (notice) reply.caller().warn(*notice);
        reply(turn.experiment);
      });
    });
  }

  void handle(OpenSandbox /*request*/, Reply<std::shared_ptr<Guest>> reply) {
    turns_.take(Purpose::watch, reply, [=, this](Turn turn) {
      check_usable(turn);
      enter(turn).then(reply, [=, this](const Notice& notice) {
        if (notice) reply.caller().warn(*notice);
        disk_.note_work();
        ask(runtime().docker_client(), Connect{.experiment = turn.experiment, .serves_proxy = true})
            .then(reply, [turn, reply](Connection made) { reply(made.guest); });
      });
    });
  }

  void handle(RunJob request, Reply<Job> reply) {
    // The run waits for another server by itself, so that no call queues up behind it here.
    turns_.take(Purpose::look, reply, [=, this](Turn turn) {
      check_usable(turn);
      if (!turn.lock) throw held_by_another_server(id());
      auto job = request.job;
      job.launch.idle_limit = turn.experiment.idle_limit;
      enter(turn).then(
          reply, [=, this](const Notice& /*for the job*/) { submit(turn, job, false, reply, request.tap); });
    });
  }

  void handle(JobEnded report, Reply<Done> reply) {
    if (report.job.kind != JobKind::entrypoint) autosave_.note_work();
    jobs_.ended(report.job, std::move(reply));
  }

  void handle(QueryJob query, Reply<Job> reply) {
    // Only a turn can tell whether this actor has a sandbox to own.
    if (!turns_.last_seen()) handle(Recover{}, Reply<Done>::ignored());
    if (const auto& seen = turns_.last_seen(); !seen || seen->entrypoint_job) disk_.resume();
    queries_.answer(std::move(query), reply);
  }

  void handle(GetReport request, Reply<Report> reply) {
    const auto settle_for_last = [=, this](const Error& error) {
      read_store(with_id(store::load_last_report)).then(reply, [=, this](Report report) {
        report.progress = progress_;
        const bool is_creating = report.experiment.status == ExperimentStatus::creating;
        if (!is_creating) report.warnings.push_back(stale_changes_warning(error));
        reply(std::move(report));
      });
    };
    turns_.take({.purpose = Purpose::watch,
                 .caller = reply.caller(),
                 .begin = [=, this](Turn turn) { run_task("report", turn, request, reply, settle_for_last); },
                 .refuse = settle_for_last});
  }

  template <Request R>
    requires(Visits::kHas<R>)
  void handle(R request, ReplyTo<R> reply) {
    if (R::kKind.purpose == Purpose::change) autosave_.note_work();
    turns_.take(R::kKind.purpose, reply, [=, this, request = std::move(request)](Turn turn) {
      if (R::kKind.purpose == Purpose::change) check_usable(turn);
      run_task(R::kKind.task, turn, request, reply, [reply](const Error& error) { reply.fail(error); });
    });
  }

  void handle(TakeSnapshot request, Reply<Snapshot> reply) { start_copying("snapshot", request, reply); }
  void handle(Fork request, Reply<std::vector<Created>> reply) { start_copying("fork", request, reply); }

  void handle(Recover /*request*/, Reply<Done> reply) {
    turns_.take(Purpose::watch, reply, [reply](const Turn& /*turn*/) { reply(Done{}); });
  }

  void handle(SaveWork /*request*/, Reply<Done> reply) { autosave_.save(reply); }

  void handle(Destroy request, Reply<Destroyed> reply) {
    if (!request.unused_since) creation_.request_stop();
    if (request.discard_changes && !request.unused_since) send(runtime().docker_client(), Disconnect{id()});
    turns_.take(Purpose::change, reply, [=, this](Turn turn) {
      if (request.unused_since) check_unused(turn.experiment, *request.unused_since);
      if (turn.experiment.status == ExperimentStatus::destroyed) {
        return end_life(turn, request, {.already_destroyed = true}, reply);
      }
      turn.destroying_mark = state_directory().mark_destroying(id());
      begin_destroy(*this, turn.experiment, request).then(reply, [=, this](Done /*stored*/) {
        destroy(turn, request, reply);
      });
    });
  }

 private:
  template <class Load>
  auto with_id(Load load) const
      -> std::function<std::invoke_result_t<Load, Database&, std::string>(Database&)> {
    return [load, id = id()](Database& database) { return load(database, id); };
  }

  void check_usable(const Turn& turn) const {
    require_sandbox(turn.experiment);
    // A destroy that waits for the engine stands, whereas one that another server is at may yet be refused.
    if (turn.lock && turn.experiment.destroy_step) throw being_destroyed(id());
    // This server's policy counts, whichever server made the experiment.
    check_allowed(turn.experiment, settings());
  }

  Pending<Notice> enter(const Turn& turn) {
    if (turn.experiment.has_live_sandbox()) disk_.resume();
    return enter_sandbox(*this, turn.experiment, jobs_);
  }

  /// What was saved of a lost sandbox can be seen with no slot and no engine.
  Pending<Notice> enter_unless_lost(const Turn& turn) {
    if (!turn.experiment.loss && turn.experiment.destroy_step != DestroyStep::removing) return enter(turn);
    return {*this, [](const Reply<Notice>& reply) { reply(Notice()); }};
  }

  template <Request R>
  void run_task(const char* kind, const Turn& turn, const R& request, ReplyTo<R> reply,
                const std::function<void(Error)>& cannot_enter) {
    using Response = typename R::Response;
    if (turn.experiment.has_live_sandbox()) check_allowed(turn.experiment, settings());
    enter_unless_lost(turn).always([=, this](const Result<Notice>& notice) {
      // Each task knows how much it can do without a container.
      if (!notice && !is_container_gone(notice.error())) return cannot_enter(notice.error());
      if (notice && *notice) reply.caller().warn(**notice);
      task<Response>(kind, [visit = visit_of(turn), request](
                               Actor& self, Reply<Response> done) { perform(self, visit, request, done); })
          .on_behalf_of(
              {.on_warning = reply.caller().on_warning, .cancellation = reply.caller().cancellation})
          .always([turn, reply](Result<Response> result) { reply(std::move(result)); });
    });
  }

  /// Once its task has begun, that answers at the deadline, with what it has made.
  template <Request R>
  void start_copying(const char* kind, const R& request, const ReplyTo<R>& reply) {
    const auto has_task = std::make_shared<bool>(false);
    const auto begin = [=, this](Turn turn) {
      check_usable(turn);
      check_at_rest(turn.experiment);
      enter(turn).then(reply, [=, this](const Notice& notice) {
        if (notice) reply.caller().warn(*notice);
        *has_task = true;
        start_task(kind, [=](Actor& self) {
          attempt(reply, [&] { perform(self, turn.experiment, request, reply); });
        });
      });
    };
    turns_.take({Purpose::change, reply.caller(), begin, [=](const Error& error) {
                   if (!*has_task) reply.fail(error);
                 }});
  }

  void submit(const Turn& turn, const Job& job, bool background, const Reply<Job>& reply,
              const JobTap& tap = {}) {
    // A job must not run if its id can reach nobody.
    const auto is_unwanted = [reply] {
      return reply.answered() || reply.caller().cancellation.stop_requested();
    };
    if (is_unwanted()) return;
    disk_.note_work();
    jobs_.submit(turn.experiment, job, turn.lock, tap)
        .then(reply, [turn, background, reply, is_unwanted](JobQueue::Submitted submitted) {
          if (is_unwanted()) return send(submitted.address, QueryJob{.intent = Intent::cancel}, reply);
          background ? reply(submitted.job)
                     : send(submitted.address, QueryJob{.intent = Intent::attend}, reply);
        });
  }

  void end_creation(const Turn& turn, Result<Experiment> made, const Reply<Created>& reply) {
    write_store([made, id = id()](Database& database) {
      return store_outcome(database, id, made);
    }).then(reply, [this, turn, made, reply](Created created) {
      turns_.saw(created.experiment);
      log::info("creation_ended", {{"experiment_id", id()}, {"status", name_of(created.experiment.status)}});
      if (made && made->replay_of) autosave_.note_work();
      // Or a power cut could take the record, and a sweep then the sandbox with its work.
      offload([&state = state_directory()] { state.flush({}); }).answer(Reply<Done>::ignored());
      if (made && made->entrypoint_job) disk_.note_work();
      made ? reply(std::move(created)) : reply.fail(made.error());
      on_abandoned_.reset();
    });
  }

  void destroy(const Turn& turn, const Destroy& request, const Reply<Destroyed>& reply) {
    jobs_.cancel_all().then(reply, [=, this](std::int64_t cancelled) {
      tear_down(*this, turn.experiment, request).then(reply, [=, this](TornDown removal) {
        end_life(turn, request,
                 {.report = {.warnings = removal.warnings},
                  .container_removed = removal.container_removed,
                  .jobs_cancelled = cancelled},
                 reply);
      });
    });
  }

  void end_life(const Turn& turn, const Destroy& request, Destroyed outcome, const Reply<Destroyed>& reply) {
    if (request.unused_since && !turn.experiment.identifier) {
      outcome.report.warnings.push_back("It expired, having gone unused since " +
                                        format_time(turn.experiment.used_at) + ". Its patch is kept.");
    }
    record_destroyed(*this, turn.experiment, request.unused_since ? "expired" : "requested",
                     outcome.report.warnings)
        .then(reply, [this, turn, outcome, reply](Report report) mutable {
          turns_.saw(report.experiment);
          outcome.report = std::move(report);
          reply(std::move(outcome));
        });
  }

  void child_ended(const ActorIdentity& child, bool crashed) override {
    if (crashed) jobs_.crashed(child.id);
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
    ask(runtime().registry(), Retire{id()}).always([this](const Result<Done>& /*done*/) { retired_ = true; });
  }

  Turns turns_{*this};
  Autosave autosave_{*this, turns_};
  JobQueue jobs_{*this, [this](Experiment moved) { turns_.saw(std::move(moved)); }};
  JobQueries queries_{*this, turns_, jobs_};
  DiskWatch disk_{*this, jobs_};
  std::stop_source creation_;
  std::string progress_;
  std::optional<std::stop_callback<std::function<void()>>> on_abandoned_;
  bool retired_ = false;
};

}  // namespace

ExperimentAddress spawn_experiment(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<ExperimentActor>(parent, identity);
}

}  // namespace sandbox::actors

#include <fmt/format.h>

#include "actors/flows/in_sandbox.hpp"
#include "actors/framework/spawn.hpp"
#include "actors/runs/run_caller.hpp"
#include "core/base/log.hpp"
#include "core/base/metrics.hpp"
#include "store/files/run_folders.hpp"
#include "store/tables/runs.hpp"

namespace sandbox::actors {
namespace {

using Kind = RunEventKind;

/// Of all commands together, since a run is loaded whole.
constexpr std::int64_t kMaxRunOutputBytes = 16 * kMiB;

constexpr const char* kCancelled = "The call that started this run was cancelled.";

class RunActor : public Actor {
 public:
  using Address = RunAddress;

  RunActor(RunManagerAddress manager, RunPlan plan) : manager_(std::move(manager)), plan_(std::move(plan)) {}
  /// A job must not outlive the actor that would have reported it.
  ~RunActor() override { cancellation_.request_stop(); }

  void handle(AttendRun /*request*/, Reply<SubmittedRun> reply) {
    caller_.attend(reply, [self = address<Address>()] { send(self, CancelRun{}); });
  }

  Task<> handle(SandboxFound found) {
    if (!found.experiment) caller_.sandbox_was_refused(found.experiment.error());
    if (run_.has_ended()) co_return;
    const auto ready = co_await result_of(get_ready(std::move(found.experiment)));
    if (!ready) co_await give_up(ready.error().message);
    if (run_.has_ended()) co_return;

    run_.state = RunState::running;
    run_.started_at = current_time();
    journal_.note({.kind = Kind::run_started});
    co_await journal_.saved();
    std::optional<std::string> stopped_by;
    for (; !stopped_by && next_ < plan_.steps.size(); ++next_) {
      stopped_by = co_await run_step();
      if (!run_.error) run_.error = stopped_by;
      journal_.save();
    }
    if (const auto extracted = co_await result_of(extract_artifacts()); !extracted) {
      run_.artifacts_error =
          is_container_gone(extracted.error()) ? "The sandbox is gone." : extracted.error().message;
    }
    co_await end(stopped_by.has_value());
  }

  void handle(LineMoved /*news*/) {
    if (line_moved_) (*line_moved_)(Done{});
  }

  Task<> handle(CancelRun /*request*/) {
    cancellation_.request_stop();
    if (run_.state == RunState::queued) co_await give_up(kCancelled);
  }

  void handle(StepStarted /*news*/) {
    command().started_at = current_time();
    command().job_id = step().job.id;
    note_command(Kind::command_started);
    journal_.save();
  }

  void handle(StepOutput output) {
    auto event = chunkers_.at(static_cast<std::size_t>(output.stream)).take(output.bytes);
    if (!event) return;
    kept_bytes_ += std::ssize(event->chunk);
    journal_.note(std::move(*event));
    journal_.save();
  }

 private:
  std::string state() const override { return name_of(run_.state); }
  RunCommand& command() { return run_.commands.at(next_); }
  RunStep& step() { return plan_.steps.at(next_); }

  Task<> get_ready(Result<Experiment> found) {
    take(unwrap(std::move(found)));
    caller_.sandbox_is_ready();
    if (!plan_.takes_lock || !co_await wait_for_lock() || run_.has_ended()) co_return;
    const auto renewed = co_await ask(manager_, RenewSandbox{run_.identifier, plan_.ttl});
    if (!run_.has_ended()) take(renewed);
  }

  void take(const Experiment& found) {
    experiment_ = found;
    run_.experiment_id = experiment_.id;
    run_.container_id = experiment_.sandbox.value().container_id;
    run_.sandbox_name = experiment_.sandbox.value().name;
  }

  /// Gives whether it had to wait. The line is in the store, so that it holds across servers.
  Task<bool> wait_for_lock() {
    for (bool has_waited = false;; has_waited = true) {
      auto [moved, reply] = expect<Done>();
      line_moved_ = reply;
      const auto holder = co_await read_store(store::lock_holder_before, Run{run_.id, run_.identifier});
      if (!holder || run_.has_ended()) co_return has_waited;
      // Nothing tells when another server's run ends.
      const auto poll =
          *holder != state_directory().writer_id() ? after(250ms, [reply] { reply(Done{}); }) : Timer();
      co_await moved;
    }
  }

  /// Gives the cause if the run must stop here.
  Task<std::optional<std::string>> run_step() {
    if (cancellation_.stop_requested()) co_return kCancelled;
    if (const auto& pattern = step().denied_by) {
      command().status = CommandStatus::failed;
      command().exit_code = 1;
      command().started_at = command().ended_at = current_time();
      journal_.note_command(command().index);
      metrics::count(metrics::Counter::policy_refusals, name_of(ErrorCode::policy_violation));
      co_return fmt::format("command {} was not run: denylist matched: {}", next_, *pattern);
    }
    const auto& limits = settings().runs;
    const auto room =
        std::max(kMaxRunOutputBytes, limits.max_stdout_bytes + limits.max_stderr_bytes) - kept_bytes_;
    const std::array most{std::clamp<std::int64_t>(room, 0, limits.max_stdout_bytes),
                          std::clamp<std::int64_t>(room, 0, limits.max_stderr_bytes)};
    chunkers_ = {{Kind::command_stdout, command().index, most[0]},
                 {Kind::command_stderr, command().index, most[1]}};
    step().job.experiment_id = experiment_.id;
    const auto job = co_await result_of(run_job(most));
    const auto verdict = judge_command(next_, job);
    if (command().started_at) record(verdict, job ? job->hint : std::nullopt);
    step().job = {};
    if (verdict.is_interruption) co_return cancellation_.stop_requested() ? kCancelled : verdict.failure;
    if (verdict.status != CommandStatus::completed && !step().allow_failure) {
      if (!plan_.continue_on_error) co_return verdict.failure;
      if (!run_.error) run_.error = verdict.failure;
    }
    co_return std::nullopt;
  }

  Task<Job> run_job(std::array<std::int64_t, 2> room) {
    const Caller caller{.on_progress = caller_.on_progress(), .cancellation = cancellation_.get_token()};
    for (;; co_await sleep(100ms)) {
      if (!command().started_at && cancellation_.stop_requested())
        throw Error(ErrorCode::invalid_state_transition, kCancelled);
      step().job.created_at = current_time();
      auto job = co_await result_of(
          command().started_at ? ask_experiment(QueryJob{step().job.id, Intent::attend}, caller)
                               : ask_experiment(RunJob{experiment_.id, step().job, tap(room)}, caller));
      if (job) co_return std::move(*job);
      // The disk is full, or another server has a job in this sandbox. Both pass.
      if (may_pass(job.error())) {
        store_failed(job.error());
      } else if (job.error().code != ErrorCode::experiment_busy) {
        throw Error(job.error());
      }
    }
  }

  /// One chunk past a stream's room tells that there was more; a flood beyond that stays out of the mailbox.
  JobTap tap(std::array<std::int64_t, 2> room) const {
    const auto self = address<Address>();
    return {.started = [self] { send(self, StepStarted{}); },
            .output =
                [self, room](OutputStream stream, const std::string& bytes) mutable {
                  auto& left = room.at(static_cast<std::size_t>(stream));
                  if (left < 0) return;
                  left -= std::ssize(bytes);
                  send(self, StepOutput{stream, bytes});
                }};
  }

  void record(const Verdict& verdict, std::optional<std::string> hint) {
    for (auto& chunker : chunkers_) {
      if (auto event = chunker.finish()) journal_.note(std::move(*event));
    }
    auto& it = command();
    it.status = verdict.status;
    it.exit_code = verdict.exit_code;
    it.hint = std::move(hint);
    it.ended_at = current_time();
    it.out.truncated = chunkers_.at(0).is_truncated();
    it.err.truncated = chunkers_.at(1).is_truncated();
    note_command(Kind::command_finished);
    metrics::count(metrics::Counter::commands, name_of(it.status));
    metrics::observe(metrics::Timing::command, *it.ended_at - it.started_at.value());
  }

  void note_command(Kind kind) {
    journal_.note_command(command().index);
    journal_.note({.kind = kind, .number = command().index});
  }

  Task<> extract_artifacts() {
    co_await ask(manager_, ClaimExtraction{run_.id});
    const Run run{.id = run_.id, .identifier = run_.identifier, .experiment_id = run_.experiment_id};
    const auto previous = co_await read_store(store::find_latest_extraction, run.identifier);
    const auto extract = [run, previous, &settings = settings()](Guest& guest) {
      return store::extract_artifacts(*guest.artifacts(), run, previous, settings);
    };
    auto extracted = co_await in_sandbox(*this, experiment_, extract, IfStopped::fail);
    run_.artifacts = std::move(extracted.artifacts);
    run_.artifacts_folder = store::run_folder(settings().runs, run_.identifier, run_.id);
    run_.artifacts_error = extracted.complaint;
  }

  Task<> give_up(std::string cause) {
    if (run_.has_ended()) co_return;
    run_.error = std::move(cause);
    co_await end(true);
  }

  /// The last events share a transaction, so whoever has seen the end can fetch the artifacts.
  Task<> end(bool stopped_early) {
    run_.state = run_.error ? RunState::failed : RunState::completed;
    run_.ended_at = current_time();
    const RunEvent last{.kind = run_.error ? Kind::run_failed : Kind::run_finished};
    if (stopped_early) journal_.note(last);
    if (run_.artifacts_folder)
      journal_.note({.kind = Kind::artifacts_extracted, .number = std::ssize(run_.artifacts)});
    if (!stopped_early) journal_.note(last);
    metrics::count(metrics::Counter::runs, name_of(run_.state));
    log::info("run_ended",
              {{"run_id", run_.id}, {"identifier", run_.identifier}, {"state", name_of(run_.state)}});
    co_await journal_.saved();
    co_await caller_.report_end();
    quit();
  }

  void store_failed(Error error) {
    const bool is_held = may_pass(error);
    if (is_held) error.message += fmt::format(" Run {} is held until it can be stored.", run_.id);
    caller_.fail(error);
    // The manager records a crash as this run's failure.
    if (!is_held) Runtime::kill(address<AnyAddress>());
  }

  RunManagerAddress manager_;
  RunPlan plan_;
  Run& run_ = plan_.run;
  RunJournal journal_{*this, run_, manager_, [this](const Error& error) { store_failed(error); }};
  RunCaller caller_{*this, plan_, journal_};
  Experiment experiment_;

  std::size_t next_ = 0;
  /// For standard output and error.
  std::vector<OutputChunker> chunkers_;
  std::int64_t kept_bytes_ = 0;
  std::stop_source cancellation_;
  std::optional<Reply<Done>> line_moved_;
};

}  // namespace

RunAddress spawn_run(Actor& manager, RunPlan plan) {
  const ActorIdentity identity{.id = plan.run.id, .kind = "run"};
  return spawn_child<RunActor>(manager, identity, manager.address<RunManagerAddress>(), std::move(plan));
}

}  // namespace sandbox::actors

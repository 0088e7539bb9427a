#include "actors/runs/run.hpp"

#include <fmt/format.h>

#include "actors/framework/spawn.hpp"
#include "actors/runs/run_caller.hpp"
#include "actors/tasks/in_sandbox.hpp"
#include "core/log.hpp"
#include "core/metrics.hpp"
#include "store/run_folders.hpp"
#include "store/runs.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;
using store::Database;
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

  void handle(SandboxFound found) {
    if (!found.experiment) caller_.sandbox_was_refused(found.experiment.error());
    if (!take(found.experiment)) return;
    caller_.sandbox_is_ready();
    plan_.takes_lock ? try_lock() : begin();
  }

  void handle(LineMoved /*news*/) {
    if (is_in_line_) try_lock();
  }

  void handle(CancelRun /*request*/) {
    cancellation_.request_stop();
    if (run_.state == RunState::queued) give_up(kCancelled);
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

  /// Returns whether the run goes on.
  bool take(const Result<Experiment>& found) {
    if (!found) give_up(found.error().message);
    if (run_.has_ended()) return false;
    experiment_ = *found;
    run_.experiment_id = experiment_.id;
    run_.container_id = experiment_.sandbox.value().container_id;
    run_.sandbox_name = experiment_.sandbox.value().name;
    return true;
  }

  /// The line is in the store, so that it holds across servers.
  void try_lock() {
    is_in_line_ = true;
    read_store([run = Run{run_.id, run_.identifier}](Database& database) {
      return store::lock_holder_before(database, run);
    }).always([this](const Result<std::optional<std::string>>& holder) {
      if (!is_in_line_ || run_.has_ended()) return;
      if (!holder) return give_up(holder.error().message);
      if (!*holder) return take_lock();
      has_waited_ = true;
      cancel(line_timer_);
      if (**holder != state_directory().writer_id())
        line_timer_ = after(250ms, [this] { handle(LineMoved{}); });
    });
  }

  void take_lock() {
    is_in_line_ = false;
    if (!has_waited_) return begin();
    ask(manager_, RenewSandbox{run_.identifier, plan_.ttl}).always([this](const Result<Experiment>& found) {
      if (take(found)) begin();
    });
  }

  void begin() {
    run_.state = RunState::running;
    run_.started_at = current_time();
    journal_.note({.kind = Kind::run_started});
    journal_.save([this] { run_next(); });
  }

  void run_next() {
    if (next_ == plan_.steps.size()) return extract(false);
    if (cancellation_.stop_requested()) return stop_early(kCancelled);
    if (const auto& pattern = step().denied_by) {
      command().status = CommandStatus::failed;
      command().exit_code = 1;
      command().started_at = command().ended_at = current_time();
      journal_.note_command(command().index);
      metrics::count(metrics::Counter::policy_refusals, name_of(ErrorCode::policy_violation));
      return stop_early(fmt::format("command {} was not run: denylist matched: {}", next_, *pattern));
    }
    const auto& limits = settings().runs;
    const auto room =
        std::max(kMaxRunOutputBytes, limits.max_stdout_bytes + limits.max_stderr_bytes) - kept_bytes_;
    const std::array most{std::clamp<std::int64_t>(room, 0, limits.max_stdout_bytes),
                          std::clamp<std::int64_t>(room, 0, limits.max_stderr_bytes)};
    chunkers_ = {{Kind::command_stdout, command().index, most[0]},
                 {Kind::command_stderr, command().index, most[1]}};
    step().job.experiment_id = experiment_.id;
    step().job.created_at = current_time();
    await_job(ask_experiment(RunJob{experiment_.id, step().job, tap(most)}));
  }

  void await_job(Pending<Job> pending) {
    std::move(pending)
        .on_behalf_of({.on_progress = caller_.on_progress(), .cancellation = cancellation_.get_token()})
        .always([this](const Result<Job>& job) {
          // Another server has a job in this sandbox, or the disk is full. Both pass.
          const bool must_wait =
              !job && (job.error().code == ErrorCode::experiment_busy || may_pass(job.error()));
          if (!must_wait) return end_step(job);
          if (may_pass(job.error())) store_failed(job.error());
          after(100ms, [this] {
            if (!command().started_at) return run_next();
            await_job(ask_experiment(QueryJob{step().job.id, QueryJob::Intent::attend}));
          });
        });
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

  void end_step(const Result<Job>& job) {
    const auto verdict = judge_command(next_, job);
    if (command().started_at) record(verdict, job ? job->hint : std::nullopt);
    step().job = {};
    if (verdict.is_interruption)
      return stop_early(cancellation_.stop_requested() ? kCancelled : verdict.failure);
    if (verdict.status != CommandStatus::completed && !step().allow_failure) {
      if (!plan_.continue_on_error) return stop_early(verdict.failure);
      if (!run_.error) run_.error = verdict.failure;
    }
    ++next_;
    journal_.save();
    run_next();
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

  void stop_early(const std::string& cause) {
    if (!run_.error) run_.error = cause;
    journal_.save();
    extract(true);
  }

  void extract(bool stopped_early) {
    const auto copy = [this](const Reply<store::Extracted>& reply) {
      ask(manager_, ClaimExtraction{run_.id}).then(reply, [=, this](Done /*claimed*/) {
        copy_artifacts(reply);
      });
    };
    Pending<store::Extracted>(*this, copy).always([=, this](Result<store::Extracted> extracted) {
      if (extracted) {
        run_.artifacts = std::move(extracted->artifacts);
        run_.artifacts_folder = store::run_folder(settings().runs, run_.identifier, run_.id);
        run_.artifacts_error = extracted->complaint;
      } else {
        run_.artifacts_error =
            is_container_gone(extracted.error()) ? "The sandbox is gone." : extracted.error().message;
      }
      end(stopped_early);
    });
  }

  void copy_artifacts(const Reply<store::Extracted>& reply) {
    const Run run{.id = run_.id, .identifier = run_.identifier, .experiment_id = run_.experiment_id};
    read_store([run](Database& database) {
      return store::find_latest_extraction(database, run.identifier);
    }).then(reply, [=, this](std::optional<Run> previous) {
      const auto work = [run, previous, &settings = settings()](Guest& guest) {
        return store::extract_artifacts(*guest.artifacts(), run, previous, settings);
      };
      in_sandbox(*this, experiment_, work, IfStopped::fail).answer(reply);
    });
  }

  void give_up(const std::string& cause) {
    if (run_.has_ended()) return;
    run_.error = cause;
    end(true);
  }

  /// The last events share a transaction, so whoever has seen the end can fetch the artifacts.
  void end(bool stopped_early) {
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
    journal_.save([this] { caller_.report_end([this] { quit(); }); });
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
  RunJournal journal_{*this,
                      run_,
                      {.advanced = [this](std::int64_t last) { send(manager_, RunAdvanced{run_.id, last}); },
                       .failed = [this](const Error& error) { store_failed(error); }}};
  RunCaller caller_{*this, plan_, journal_};
  Experiment experiment_;

  std::size_t next_ = 0;
  /// For standard output and error.
  std::vector<OutputChunker> chunkers_;
  std::int64_t kept_bytes_ = 0;
  std::stop_source cancellation_;

  bool is_in_line_ = false;
  bool has_waited_ = false;
  Timer line_timer_ = 0;
};

}  // namespace

RunAddress spawn_run(Actor& manager, RunPlan plan) {
  const ActorIdentity identity{.id = plan.run.id, .kind = "run"};
  return spawn_child<RunActor>(manager, identity, manager.address<RunManagerAddress>(), std::move(plan));
}

}  // namespace sandbox::actors

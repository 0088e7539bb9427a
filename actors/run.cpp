#include "actors/run.hpp"

#include <fmt/format.h>

#include "actors/in_sandbox.hpp"
#include "actors/run_journal.hpp"
#include "actors/spawn.hpp"
#include "core/log.hpp"
#include "core/metrics.hpp"
#include "store/run_folders.hpp"
#include "store/runs.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;
using store::Database;
using Kind = RunEventKind;

constexpr const char* kCancelled = "The call that started this run was cancelled.";

class RunActor : public Actor {
 public:
  using Address = RunAddress;

  RunActor(RunManagerAddress manager, RunPlan plan) : manager_(std::move(manager)), plan_(std::move(plan)) {}
  /// A job must not outlive the actor that would have reported it.
  ~RunActor() override { cancellation_.request_stop(); }

  void handle(AttendRun /*request*/, Reply<SubmittedRun> reply) {
    caller_ = reply;
    on_cancellation_.emplace(reply.caller().cancellation,
                             [self = address<Address>()] { send(self, CancelRun{}); });
    if (const auto deadline = reply.caller().deadline) answer_by(*deadline);
    // What mcp-sandboxd's clients allow a call.
    if (settings().profile == Profile::sandboxd) {
      answer_by(now() + std::max<std::chrono::milliseconds>(30s, plan_.await.value_or(0ms) + 15s));
    }
  }

  void handle(SandboxFound found) {
    if (!found.experiment && caller_) refusal_ = found.experiment.error();
    if (!take(found.experiment)) return;
    answer_by(now() + plan_.await.value_or(0ms));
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
    chunkers_ = {{Kind::command_stdout, command().index, limits.max_stdout_bytes},
                 {Kind::command_stderr, command().index, limits.max_stderr_bytes}};
    step().job.experiment_id = experiment_.id;
    step().job.created_at = current_time();
    ask_experiment(RunJob{experiment_.id, step().job, tap()})
        .on_behalf_of({.on_progress = caller_ ? caller_->caller().on_progress : nullptr,
                       .cancellation = cancellation_.get_token()})
        .always([this](const Result<Job>& job) {
          // Another server has a job in this sandbox. Each try waits some seconds for it.
          if (!job && job.error().code == ErrorCode::experiment_busy) return run_next();
          end_step(job);
        });
  }

  JobTap tap() const {
    const auto self = address<Address>();
    // One chunk past the limit tells that there was more; a flood beyond that stays out of the mailbox.
    std::array room{settings().runs.max_stdout_bytes, settings().runs.max_stderr_bytes};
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
      if (!failure_) failure_ = verdict.failure;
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
    if (!failure_) failure_ = cause;
    journal_.save();
    extract(true);
  }

  void extract(bool stopped_early) {
    const auto copy = [this](const Reply<std::vector<RunArtifact>>& reply) {
      const Run run{.id = run_.id, .identifier = run_.identifier, .experiment_id = run_.experiment_id};
      read_store([run](Database& database) {
        return store::find_latest_extraction(database, run.identifier);
      }).then(reply, [=, this](std::optional<Run> previous) {
        const auto work = [run, previous, &settings = settings()](Guest& guest) {
          return store::extract_artifacts(*guest.artifacts(), run, previous, settings);
        };
        in_sandbox(*this, experiment_, work, IfStopped::fail).answer(reply);
      });
    };
    Pending<std::vector<RunArtifact>>(*this, copy)
        .always([=, this](Result<std::vector<RunArtifact>> artifacts) {
          if (artifacts) {
            run_.artifacts = std::move(*artifacts);
            run_.artifacts_folder = store::run_folder(settings().runs, run_.identifier, run_.id);
          } else {
            run_.artifacts_error =
                is_container_gone(artifacts.error()) ? "The sandbox is gone." : artifacts.error().message;
          }
          end(stopped_early);
        });
  }

  void give_up(const std::string& cause) {
    if (run_.has_ended()) return;
    failure_ = cause;
    end(true);
  }

  /// The last events share a transaction, so whoever has seen the end can fetch the artifacts.
  void end(bool stopped_early) {
    run_.state = failure_ ? RunState::failed : RunState::completed;
    run_.error = failure_;
    run_.ended_at = current_time();
    const RunEvent last{.kind = failure_ ? Kind::run_failed : Kind::run_finished};
    if (stopped_early) journal_.note(last);
    if (run_.artifacts_folder)
      journal_.note({.kind = Kind::artifacts_extracted, .number = std::ssize(run_.artifacts)});
    if (!stopped_early) journal_.note(last);
    metrics::count(metrics::Counter::runs, name_of(run_.state));
    log::info("run_ended",
              {{"run_id", run_.id}, {"identifier", run_.identifier}, {"state", name_of(run_.state)}});
    journal_.save([this] { report_end(); });
  }

  void report_end() {
    if (caller_ && refusal_) caller_->fail(*refusal_);
    if (!plan_.await) answer_so_far();
    if (!caller_ || caller_->answered()) return quit();
    read_store([id = run_.id](Database& database) {
      return SubmittedRun{store::load_run(database, id), true};
    }).always([this](Result<SubmittedRun> whole) {
      if (caller_) (*caller_)(std::move(whole));
      quit();
    });
  }

  void answer_by(Instant time) {
    if (!caller_ || run_.has_ended()) return;
    if (now() < time) {
      // In steps, so that a quick run leaves no long timer behind in the clock.
      at(std::min(time, now() + 10s), [this, time] { answer_by(time); });
      return;
    }
    journal_.save([this] {
      if (!run_.has_ended()) answer_so_far();
    });
  }

  void answer_so_far() {
    if (!caller_) return;
    on_cancellation_.reset();
    Run head{.id = run_.id,
             .identifier = run_.identifier,
             .state = std::min(run_.state, RunState::running),
             .experiment_id = run_.experiment_id,
             .sandbox_name = run_.sandbox_name};
    (*std::exchange(caller_, std::nullopt))(SubmittedRun{std::move(head), plan_.await.has_value()});
  }

  void store_failed(Error error) {
    const bool is_held = error.code == ErrorCode::storage_error;
    if (is_held) error.message += fmt::format(" Run {} is held until it can be stored.", run_.id);
    on_cancellation_.reset();
    if (caller_) std::exchange(caller_, std::nullopt)->fail(error);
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
  Experiment experiment_;

  std::size_t next_ = 0;
  /// For standard output and error.
  std::vector<OutputChunker> chunkers_;
  std::optional<std::string> failure_;
  std::stop_source cancellation_;

  bool is_in_line_ = false;
  bool has_waited_ = false;
  Timer line_timer_ = 0;

  /// Until it has been answered.
  std::optional<Reply<SubmittedRun>> caller_;
  /// Why there is no sandbox, which is the call's error if that is still waiting.
  std::optional<Error> refusal_;
  std::optional<std::stop_callback<std::function<void()>>> on_cancellation_;
};

}  // namespace

RunAddress spawn_run(Actor& manager, RunPlan plan) {
  const ActorIdentity identity{.id = plan.run.id, .kind = "run"};
  return spawn_child<RunActor>(manager, identity, manager.address<RunManagerAddress>(), std::move(plan));
}

}  // namespace sandbox::actors

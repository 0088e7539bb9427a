#include "actors/job.hpp"

#include <fmt/format.h>

#include "actors/spawn.hpp"
#include "core/hints.hpp"
#include "core/log.hpp"
#include "core/test_report/reader.hpp"
#include "store/jobs.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;
using Intent = QueryJob::Intent;

/// How often progress is reported, and output saved for other processes to see.
constexpr auto kTick = 1s;
/// A kill takes a second or so; past this, the sandbox is not going to confirm it.
constexpr auto kKillPatience = 10s;
/// In a row, with no output between them.
constexpr int kMaxReconnects = 5;

class JobActor : public Actor {
 public:
  using Address = JobAddress;

  JobActor(ExperimentAddress parent, Experiment experiment, Job job)
      : parent_(std::move(parent)), experiment_(std::move(experiment)), job_(std::move(job)) {
    if (job_.kind == JobKind::test) tests_.emplace();
  }

  void handle(StartJob /*message*/) {
    if (job_.status != JobStatus::pending) return;
    job_.status = JobStatus::running;
    job_.started_at = current_time();
    started_ = now();
    next_tick_ = started_ + kTick;
    due_ = started_ + std::chrono::seconds(job_.timeout_seconds);
    connect();
    save({});
    schedule();
  }

  void handle(QueryJob query, Reply<Job> reply) {
    if (query.intent == Intent::status && !job_.finished()) return save({reply});
    waiters_.push_back(reply);
    if (query.intent == Intent::attend) {
      on_cancellation_.emplace(reply.caller().cancellation, [self = address<Address>()] {
        send(self, QueryJob{.intent = Intent::cancel}, Reply<Job>::ignored());
      });
    }
    if (query.intent == Intent::cancel) stop(JobStatus::cancelled);
    schedule();
  }

  void handle(CommandOutput output) {
    if (job_.finished()) return;
    const bool is_error = output.stream == OutputStream::err;
    (is_error ? job_.err : job_.out).append(output.bytes, output_limit());
    if (tests_) is_error ? tests_->feed_stderr(output.bytes) : tests_->feed_stdout(output.bytes);
    latest_stream_ = output.stream;
    has_unsaved_output_ = true;
    reconnects_ = 0;
    ++chunks_received_;
    command_->acknowledge();
  }

  void handle(CommandEnded ended) {
    if (job_.finished()) return;
    if (!ended.exit) return fail(ended.exit.error().message);
    job_.usage = ended.exit->usage;
    job_.oom_killed = ended.exit->oom_killed;
    if (tests_) job_.ended_at_sandbox_ns = ended.exit->ended_at_ns;
    if (!stopping_) job_.exit_code = ended.exit->code;
    finish(stopping_.value_or(JobStatus::completed));
  }

  void handle(CommandDisconnected broke) {
    if (job_.finished()) return;
    if (++reconnects_ <= kMaxReconnects) return connect();
    fail(fmt::format("The connection to the sandbox keeps breaking: {}.", broke.reason));
  }

 private:
  std::string state() const override { return name_of(job_.status); }
  std::size_t output_limit() const { return static_cast<std::size_t>(settings().max_output_bytes); }

  void connect() {
    ask(runtime().docker_client(), Connect{experiment_, true}).always([this](Result<Connection> connection) {
      if (job_.finished()) return;
      if (!connection) {
        return fail(fmt::format("[{}] {}", name_of(connection.error().code), connection.error().message));
      }
      if (const auto& cause = connection->restarted_after) {
        const auto notice = fmt::format(
            "The sandbox had to be started again because {}: its files are intact, but /tmp and all "
            "processes are gone.",
            *cause);
        if (command_) return fail(notice);
        job_.warnings.push_back(notice);
      }
      auto& guest = *connection->guest;
      command_ = command_ ? guest.resume(job_.id, chunks_received_, events()) : guest.run(job_, events());
      if (stopping_) command_->stop();
    });
  }

  CommandEvents events() const {
    const auto self = address<Address>();
    return {
        .output = [self](OutputStream stream,
                         std::string bytes) { send(self, CommandOutput{stream, std::move(bytes)}); },
        .ended = [self](Result<CommandExit> exit) { send(self, CommandEnded{std::move(exit)}); },
        .disconnected = [self](std::string reason) { send(self, CommandDisconnected{std::move(reason)}); }};
  }

  void stop(JobStatus why) {
    if (job_.finished() || stopping_) return;
    if (!command_) return finish(why);
    stopping_ = why;
    due_ = now() + kKillPatience;
    command_->stop();
  }

  /// One short timer serves every deadline, so that a quick job leaves no long ones behind in the clock.
  void schedule() {
    cancel(timer_);
    if (job_.finished()) return;
    if (job_.status == JobStatus::pending) next_tick_ = now() + kTick;
    auto wake_at = std::min(next_tick_, due_);
    for (const auto& waiter : waiters_) {
      wake_at = std::min(wake_at, waiter.caller().deadline.value_or(wake_at));
    }
    timer_ = at(wake_at, [this] { tick(); });
  }

  void tick() {
    if (now() >= due_ && stopping_) {
      job_.warnings.emplace_back(
          "The sandbox did not confirm the kill, so the command may still be running.");
      return finish(*stopping_);
    }
    if (now() >= due_) stop(JobStatus::timeout);
    if (job_.finished()) return;

    std::vector<Reply<Job>> out_of_time;
    std::erase_if(waiters_, [&](const Reply<Job>& waiter) {
      const auto& caller = waiter.caller();
      const bool leaves =
          caller.cancellation.stop_requested() || (caller.deadline && *caller.deadline <= now());
      if (leaves) out_of_time.push_back(waiter);
      return leaves;
    });
    if (has_unsaved_output_ || !out_of_time.empty()) save(out_of_time);
    if (now() >= next_tick_) report_progress();
    schedule();
  }

  void report_progress() {
    next_tick_ = now() + kTick;
    const auto line = (latest_stream_ == OutputStream::err ? job_.err : job_.out).last_line();
    const auto text = job_.status == JobStatus::pending
                          ? job_.id + " is waiting for a free slot"
                          : fmt::format("{} has run for {} s{}{}", job_.id, (now() - started_) / 1s,
                                        line.empty() ? "" : ": ", line);
    for (const auto& waiter : waiters_) waiter.caller().report(text);
  }

  void bring_up_to_date() {
    if (job_.started_at) job_.duration_ms = (now() - started_) / 1ms;
    job_.out.shrink_to(output_limit());
    job_.err.shrink_to(output_limit());
  }

  /// Stores the job as it stands, and only then shows it to `readers`. A later save or the job's end comes
  /// after this one in the store's queue, so these are answered before the actor quits.
  void save(const std::vector<Reply<Job>>& readers) {
    bring_up_to_date();
    has_unsaved_output_ = false;
    write_store([job = job_](store::Database& database) {
      store::update_job(database, job);
      return job;
    }).always([readers](const Result<Job>& saved) {
      for (const auto& reader : readers) reader(saved);
    });
  }

  void fail(const std::string& cause) {
    job_.error = cause;
    finish(stopping_.value_or(JobStatus::failed));
  }

  void finish(JobStatus status) {
    cancel(timer_);
    bring_up_to_date();
    job_.status = status;
    if (status == JobStatus::timeout) {
      job_.error = fmt::format("Killed after its timeout of {} s. Pass a larger timeout if it needs more.",
                               job_.timeout_seconds);
    }
    if (status == JobStatus::cancelled) job_.error = "Cancelled.";
    if (tests_) job_.test_summary = tests_->finish(job_.exit_code, job_.runner);
    job_.hint = hint_for(job_, experiment_);
    ask(parent_, JobEnded{job_}).always([this](Result<Done> stored) {
      for (const auto& waiter : waiters_) stored ? waiter(job_) : waiter.fail(stored.error());
      log::info(
          "job_ended",
          {{"experiment_id", job_.experiment_id}, {"job_id", job_.id}, {"status", name_of(job_.status)}});
      quit();
    });
  }

  ExperimentAddress parent_;
  Experiment experiment_;
  Job job_;
  std::optional<TestOutputReader> tests_;

  std::unique_ptr<RunningCommand> command_;
  std::uint64_t chunks_received_ = 0;
  int reconnects_ = 0;
  OutputStream latest_stream_ = OutputStream::out;
  bool has_unsaved_output_ = false;

  /// The status that the job gets once the command has been killed.
  std::optional<JobStatus> stopping_;
  Instant started_;
  Instant next_tick_;
  /// The timeout; once stopping, the end of our patience.
  Instant due_ = Instant::max();
  Timer timer_ = 0;

  std::vector<Reply<Job>> waiters_;
  std::optional<std::stop_callback<std::function<void()>>> on_cancellation_;
};

}  // namespace

JobAddress spawn_job(Actor& parent, Experiment experiment, Job job) {
  const ActorIdentity identity{.id = job.id, .kind = "job"};
  return spawn_child<JobActor>(parent, identity, parent.address<ExperimentAddress>(), std::move(experiment),
                               std::move(job));
}

}  // namespace sandbox::actors

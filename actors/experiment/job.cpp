#include <fmt/format.h>

#include "actors/experiment/exchanges.hpp"
#include "actors/experiment/test_run.hpp"
#include "actors/experiment/waking.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/services/readiness.hpp"
#include "actors/framework/bell.hpp"
#include "actors/framework/spawn.hpp"
#include "core/base/log.hpp"
#include "project/results/hints.hpp"
#include "store/tables/hosts.hpp"
#include "store/tables/jobs.hpp"

namespace sandbox::actors {
namespace {

/// How often progress is reported, and output saved for other processes to see.
constexpr auto kTick = 1s;
/// A kill takes a second or so; past this, the sandbox is not going to confirm it.
constexpr auto kKillPatience = 10s;
/// In a row, with no output between them.
constexpr int kMaxReconnects = 5;
/// The guest kills a command that has gone unattended for 20 s.
constexpr auto kOutagePatience = 20s;
constexpr auto kOutageRetry = 500ms;
/// For what a lasting job printed earlier to arrive.
constexpr auto kCatchUp = 200ms;

class JobActor : public Actor {
 public:
  using Address = JobAddress;

  JobActor(ExperimentAddress parent, Experiment experiment, Job job, JobTap tap)
      : parent_(std::move(parent)),
        experiment_(std::move(experiment)),
        job_(std::move(job)),
        tap_(std::move(tap)) {
    if (job_.kind == JobKind::test) tests_.emplace(*this, experiment_, job_);
    // The guest sends it again, and after a restart only the new run's.
    if (job_.is_lasting()) job_.out = job_.err = {};
  }

  void handle(StartJob /*message*/) {
    if (is_leaving_) return;
    const bool is_start_stored = std::exchange(job_.status, JobStatus::running) == JobStatus::running;
    started_ = now();
    if (job_.started_at && job_.is_lasting()) started_ -= current_time() - *job_.started_at;
    job_.started_at = job_.started_at.value_or(current_time());
    next_tick_ = now() + kTick;
    caught_up_ = now() + kCatchUp;
    if (tap_.started) tap_.started();
    launch(connect());
    if (!job_.is_lasting()) {
      due_ = started_ + std::chrono::seconds(job_.timeout_seconds);
      if (!is_start_stored) launch(save({}));
    }
    schedule();
  }

  void handle(EndJob order) {
    if (!command_ || is_leaving_ || command_is_over_ || stopping_) return;
    job_.error = std::move(order.error);
    stop(JobStatus::failed);
    schedule();
  }

  void handle(QueryJob query, Reply<Job> reply) {
    if (query.intent == Intent::exchange) return launch(exchange(query, reply), reply);
    if (query.intent == Intent::await_port) launch(await_port());
    if (job_.is_lasting() && query.intent != Intent::cancel && query.intent != Intent::attend) {
      // Unasked, nobody means to wait for an end that never comes.
      if (!query.wait_until && !query.output.wait_for) query.wait_until = now();
      if (query.wait_until) query.wait_until = std::max(*query.wait_until, caught_up_);
    } else if (query.intent == Intent::status) {
      query.wait_until = now();
    }
    const Waiter waiter{query, reply};
    const bool only_looks = query.intent == Intent::status || query.intent == Intent::result;
    if (only_looks && !is_leaving_ && (waiter.is_leaving(now()) || holds_awaited(job_, query.output))) {
      return launch(save({waiter}));
    }
    waiters_.push_back(waiter);
    if (query.intent == Intent::attend) {
      on_cancellation_.emplace(reply.caller().cancellation, [self = address<Address>()] {
        tell(self, QueryJob{.intent = Intent::cancel});
      });
    }
    if (query.intent == Intent::cancel) stop(JobStatus::cancelled);
    schedule();
  }

  void handle(CommandOutput output) {
    if (is_leaving_) return;
    const bool is_error = output.stream == OutputStream::err;
    if (tests_) output.bytes = tests_->read(output.stream, std::move(output.bytes));
    const auto served = take_waiters([&](const Waiter& waiter) {
      return brings_awaited(job_, output.stream, output.bytes, waiter.query.output);
    });
    (is_error ? job_.err : job_.out).append(output.bytes, output_limit());
    if (tap_.output) tap_.output(output.stream, output.bytes);
    latest_stream_ = output.stream;
    has_unsaved_output_ = true;
    reconnects_ = 0;
    ++chunks_received_;
    command_->acknowledge();
    for (auto& waiter : waiters_) {
      if (waiter.quiet_at != Instant::max()) waiter.quiet_at = now() + kQuiet;
    }
    if (job_.kind == JobKind::interactive) schedule();
    if (!served.empty()) launch(save(served, true));
  }

  void handle(CommandGap gap) {
    if (is_leaving_) return;
    (gap.stream == OutputStream::err ? job_.err : job_.out).skip(gap.bytes);
    command_->acknowledge();
  }

  void handle(CommandEnded ended) {
    if (is_leaving_) return;
    if (!ended.exit) return fail(ended.exit.error().message);
    job_.usage = ended.exit->usage;
    job_.oom_killed = ended.exit->oom_killed;
    if (tests_) job_.ended_at_sandbox_ns = ended.exit->ended_at_ns;
    if (ended.exit->was_stopped && !stopping_) stopping_ = JobStatus::cancelled;
    if (!stopping_) job_.exit_code = ended.exit->code;
    const auto status = stopping_.value_or(JobStatus::completed);
    tests_ ? launch(sum_up_tests(status, ended.exit->started_at_ns)) : finish(status);
  }

  void handle(CommandDisconnected broke) {
    if (is_leaving_) return;
    if (job_.is_lasting()) return launch(leave());
    if (++reconnects_ <= kMaxReconnects) return launch(connect());
    fail(fmt::format("The connection to the sandbox keeps breaking: {}.", broke.reason));
  }

 private:
  std::string state() const override { return name_of(job_.status); }
  std::size_t output_limit() const { return static_cast<std::size_t>(settings().max_output_bytes); }

  Task<> exchange(QueryJob query, Reply<Job> reply) {
    const auto busy = keep_actor();
    if (const auto input = admit_input(job_, query.input); !input.empty()) {
      while (!command_ && !is_leaving_) co_await changed_.next_ring(*this);
      const bool was_running = !is_leaving_;
      std::optional<Error> failure;
      if (was_running) failure = co_await type_into(*this, experiment_, job_, input);
      if (failure && !is_leaving_) throw Error(*failure);
      if (failure || !was_running) reply.caller().warn(kNothingTyped);
    }
    const auto waiter = await_answer(job_, std::move(query), reply, now());
    if (!is_leaving_ && holds_awaited(job_, waiter.query.output)) co_return launch(save({waiter}, true));
    waiters_.push_back(waiter);
    schedule();
  }

  Task<std::vector<std::uint16_t>> find_ports() {
    const auto list = [id = job_.id](Guest& guest) { return guest.list_ports(id); };
    co_return (co_await result_of(in_container(*this, ref_to(experiment_, job_), list, IfStopped::fail)))
        .value_or(std::vector<std::uint16_t>());
  }

  Task<> await_port() {
    const auto awaits = [](const Waiter& waiter) { return waiter.query.intent == Intent::await_port; };
    do {
      co_await sleep(50ms);
    } while (std::ranges::any_of(waiters_, awaits) && !is_leaving_ && (co_await find_ports()).empty());
    // A server tells where it listens a moment later.
    for (auto& waiter : waiters_) {
      if (awaits(waiter)) waiter.query.wait_until = now() + kCatchUp;
    }
    schedule();
  }

  /// The actor does not quit while any of these is held.
  std::shared_ptr<void> keep_actor() {
    ++keepers_;
    return {this, [this](void* /*self*/) {
              if (--keepers_ == 0) changed_.ring();
            }};
  }

  Task<> connect() {
    const auto connection = co_await reach_sandbox();
    if (is_leaving_) co_return;
    if (!connection && job_.is_lasting()) co_return launch(leave());
    if (!connection && !job_.service.empty() && is_container_gone(connection.error()))
      co_return fail(fmt::format("The service {} {}.", job_.service, fate_of_service(connection.error())));
    if (!connection)
      co_return fail(fmt::format("[{}] {}", name_of(connection.error().code), connection.error().message));
    if (const auto& cause = connection->restarted_after) {
      const auto notice =
          job_.service.empty()
              ? restart_notice(experiment_, *cause, settings())
              : fmt::format("The service {} had to be started again because {}.", job_.service, *cause);
      // An engine may leave a dead sandbox's stream open, so that the timeout passes before the news comes.
      if (command_ && stopping_ == JobStatus::timeout) stopping_.reset();
      if (command_) co_return fail(notice);
      job_.warnings.push_back(notice);
    }
    auto& guest = *connection->guest;
    if (command_) {
      command_ = guest.resume(job_.id, chunks_received_, events());
    } else if (tests_) {
      const auto prepared = co_await result_of(tests_->prepare());
      if (is_leaving_) co_return;
      if (!prepared)
        co_return fail("It could not be checked that the builds are up to date. " + prepared.error().message);
      command_ = guest.run(*prepared, events());
    } else {
      command_ = guest.run(job_, events());
    }
    job_.input = {};
    job_.launch = {};
    changed_.ring();
    if (stopping_) command_->stop();
  }

  /// A command that has begun runs on while its engine is out of reach.
  Task<Result<Connection>> reach_sandbox() {
    const Connect request{ref_to(experiment_, job_), job_.is_lasting() ? IfStopped::fail : IfStopped::start,
                          true};
    auto connection = co_await result_of(ask_engine(request));
    const auto patient_until = now() + kOutagePatience;
    while (command_ && !connection && connection.error().code == ErrorCode::docker_unavailable &&
           now() < patient_until) {
      co_await sleep(kOutageRetry);
      if (is_leaving_) break;
      connection = co_await result_of(ask_engine(request));
    }
    co_return connection;
  }

  Task<> sum_up_tests(JobStatus status, std::int64_t started_at_ns) {
    bring_up_to_date();
    command_is_over_ = true;
    due_ = Instant::max();
    co_await tests_->sum_up(status, started_at_ns);
    finish(status);
  }

  CommandEvents events() const {
    const auto self = address<Address>();
    return {
        .output = [self](OutputStream stream,
                         std::string bytes) { send(self, CommandOutput{stream, std::move(bytes)}); },
        .gap = [self](OutputStream stream, std::int64_t bytes) { send(self, CommandGap{stream, bytes}); },
        .ended = [self](Result<CommandExit> exit) { send(self, CommandEnded{std::move(exit)}); },
        .disconnected = [self](std::string reason) { send(self, CommandDisconnected{std::move(reason)}); }};
  }

  void stop(JobStatus why) {
    if (is_leaving_ || command_is_over_ || stopping_) return;
    // A lasting job may be running though this actor has not reached it yet.
    if (!command_ && !job_.is_lasting()) return finish(why);
    stopping_ = why;
    due_ = now() + kKillPatience;
    if (command_) command_->stop();
  }

  /// One short timer serves every deadline, so that a quick job leaves no long ones behind in the clock.
  void schedule() {
    if (is_leaving_) return;
    if (job_.status == JobStatus::pending) next_tick_ = now() + kTick;
    auto wake_at = std::min(next_tick_, due_);
    for (const auto& waiter : waiters_) wake_at = std::min(wake_at, waiter.leaves_at());
    timer_ = at(wake_at, [this] { tick(); });
  }

  void tick() {
    if (now() >= due_ && stopping_) {
      job_.warnings.emplace_back(
          "The sandbox did not confirm the kill, so the command may still be running.");
      return finish(*stopping_);
    }
    if (now() >= due_) stop(JobStatus::timeout);
    if (is_leaving_) return;
    const auto out_of_time = take_waiters([this](const Waiter& waiter) { return waiter.is_leaving(now()); });
    if (has_unsaved_output_ || !out_of_time.empty()) launch(save(out_of_time));
    if (now() >= next_tick_) report_progress();
    schedule();
  }

  std::vector<Waiter> take_waiters(const std::function<bool(const Waiter&)>& is_due) {
    std::vector<Waiter> due;
    std::erase_if(waiters_, [&](const Waiter& waiter) {
      const bool goes = is_due(waiter);
      if (goes) due.push_back(waiter);
      return goes;
    });
    return due;
  }

  void report_progress() {
    next_tick_ = now() + kTick;
    const auto line = job_.output(latest_stream_).last_line();
    const auto text = job_.status == JobStatus::pending
                          ? job_.id + " is waiting for a free slot"
                          : fmt::format("{} has run for {} s{}{}", job_.id, (now() - started_) / 1s,
                                        line.empty() ? "" : ": ", line);
    for (const auto& waiter : waiters_) waiter.reply.caller().report(text);
  }

  void bring_up_to_date() {
    if (job_.started_at && !command_is_over_) job_.duration_ms = (now() - started_) / 1ms;
    job_.out.shrink_to(output_limit());
    job_.err.shrink_to(output_limit());
  }

  /// Stores the job as it stands, and only then shows it to `readers`.
  Task<> save(std::vector<Waiter> readers, bool awaited_was_seen = false) {
    const auto busy = keep_actor();
    const bool tells_ports = job_.is_lasting() && !readers.empty();
    const auto ports = tells_ports ? std::optional(co_await find_ports()) : std::nullopt;
    bring_up_to_date();
    job_.has_listened |= ports && !ports->empty();
    note_exchanges(readers, job_);
    has_unsaved_output_ = false;
    auto saved = co_await result_of(write_store([job = job_](Database& database) {
      // Its end shares a transaction with the experiment's move.
      if (!job.finished()) store::update_job(database, job);
      return job;
    }));
    if (saved) saved->awaited_was_seen = awaited_was_seen;
    if (saved) saved->ports = ports;
    for (const auto& reader : readers) saved ? reader.answer(*saved) : reader.reply.fail(saved.error());
  }

  void fail(const std::string& cause) {
    job_.error = cause;
    finish(stopping_.value_or(JobStatus::failed));
  }

  void finish(JobStatus status) {
    job_.status = status;
    if (tests_) job_.out.append(tests_->finish(), output_limit());
    if (status == JobStatus::timeout) {
      job_.error = fmt::format("Killed after its timeout of {} s. {}", job_.timeout_seconds,
                               tests_ && job_.test_summary->runner_did_not_exit
                                   ? "The tests had ended, but their runner did not exit."
                                   : "Pass a larger timeout if it needs more.");
    }
    if (status == JobStatus::cancelled) job_.error = "Cancelled.";
    job_.hint = hint_for(job_, experiment_);
    launch(leave());
  }

  /// Those who wait for a lasting job that has not ended ask the experiment again, which wakes the sandbox.
  Task<> leave() {
    is_leaving_ = true;
    changed_.ring();
    bring_up_to_date();
    timer_.cancel();
    // An environment is built through the proxy, whatever the mode.
    const bool has_proxy = goes_through_proxy(experiment_.network_mode, experiment_.base_image) ||
                           experiment_.status == ExperimentStatus::creating;
    if (job_.finished() && job_.started_at && has_proxy) {
      const auto hosts =
          co_await result_of(read_store(store::load_unreached_hosts, experiment_.id, *job_.started_at));
      if (hosts) job_.hint = hint_for(job_, experiment_, *hosts);
    }
    const bool has_failed = job_.finished() && job_.status != JobStatus::cancelled && job_.exit_code != 0;
    if (has_failed && job_.kind != JobKind::service && job_.kind != JobKind::environment &&
        !experiment_.services.empty()) {
      auto faults = (co_await result_of(find_service_faults(*this, experiment_))).value_or(Strings());
      // Any other hint goes by the symptom.
      if (!faults.empty()) job_.hint = join(faults, " ");
    }
    note_exchanges(waiters_, job_);
    const auto stored = co_await result_of(store_end());
    while (keepers_ > 0) co_await changed_.next_ring(*this);
    for (const auto& waiter : waiters_) {
      if (!stored) waiter.reply.fail(stored.error());
      if (stored) job_.finished() ? waiter.answer(job_) : send(parent_, waiter.query, waiter.reply);
    }
    if (job_.finished()) {
      log::info(
          "job_ended",
          {{"experiment_id", job_.experiment_id}, {"job_id", job_.id}, {"status", name_of(job_.status)}});
    }
    quit();
  }

  /// The result is nowhere else, so it stays here until the disk has room.
  Task<> store_end() {
    for (;; co_await sleep(kTick)) {
      auto stored = co_await result_of(ask(parent_, JobEnded{job_}));
      if (stored) co_return;
      auto& error = stored.error();
      if (!may_pass(error)) throw Error(error);
      error.message +=
          fmt::format(" The result of {} is held until it can be stored: then call get_job_result.", job_.id);
      for (const auto& waiter : std::exchange(waiters_, {})) waiter.reply.fail(error);
    }
  }

  ExperimentAddress parent_;
  Experiment experiment_;
  Job job_;
  JobTap tap_;
  std::optional<TestRun> tests_;

  std::unique_ptr<RunningCommand> command_;
  std::uint64_t chunks_received_ = 0;
  int reconnects_ = 0;
  OutputStream latest_stream_ = OutputStream::out;
  bool has_unsaved_output_ = false;
  bool command_is_over_ = false;
  bool is_leaving_ = false;

  /// The status that the job gets once the command has been killed.
  std::optional<JobStatus> stopping_;
  Instant started_;
  Instant next_tick_;
  Instant caught_up_;
  /// The timeout; once stopping, the end of our patience.
  Instant due_ = Instant::max();
  Timer timer_;

  std::vector<Waiter> waiters_;
  int keepers_ = 0;
  /// Rings when the command has begun, the actor is leaving, or the last keeper has let go.
  Bell changed_;
  std::optional<std::stop_callback<std::function<void()>>> on_cancellation_;
};

}  // namespace

JobAddress spawn_job(Actor& parent, Experiment experiment, Job job, JobTap tap) {
  const ActorIdentity identity{.id = job.id, .kind = "job"};
  return spawn_child<JobActor>(parent, identity, parent.address<ExperimentAddress>(), std::move(experiment),
                               std::move(job), std::move(tap));
}

}  // namespace sandbox::actors

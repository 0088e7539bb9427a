#pragma once

#include "actors/runs/run_journal.hpp"
#include "store/tables/runs.hpp"

namespace sandbox::actors {

/// The call of `run_sandbox` that started a run. It gets one answer, of what is stored, while the run may go
/// on.
class RunCaller {
 public:
  RunCaller(Actor& self, const RunPlan& plan, RunJournal& journal)
      : self_(self), plan_(plan), journal_(journal) {}

  /// `cancelled` is called on any thread.
  void attend(const Reply<SubmittedRun>& reply, std::function<void()> cancelled) {
    reply_ = reply;
    on_cancellation_.emplace(reply.caller().cancellation, std::move(cancelled));
    if (const auto deadline = reply.caller().deadline) self_.launch(answer_by(*deadline));
    if (const auto limit = self_.settings().runs.client_patience) {
      self_.launch(answer_by(self_.now() +
                             std::max<std::chrono::milliseconds>(*limit, plan_.await.value_or(0ms) + 15s)));
    }
  }

  auto on_progress() const { return reply_ ? reply_->caller().on_progress : nullptr; }

  /// The wait for the run's end counts from here.
  void sandbox_is_ready() {
    self_.launch(answer_by(self_.now() + plan_.await.value_or(std::chrono::milliseconds(0))));
  }

  /// The answer, once the run has been stored as failed.
  void sandbox_was_refused(const Error& error) { refusal_ = error; }

  void fail(const Error& error) { answer(tl::unexpected<Error>(error)); }

  /// Call once the end is stored.
  Task<> report_end() {
    if (refusal_) fail(*refusal_);
    if (!plan_.await) answer_so_far();
    if (!reply_) co_return;
    answer(co_await result_of(self_.read_store([id = plan_.run.id](Database& database) {
      return SubmittedRun{store::load_run(database, id), true};
    })));
  }

 private:
  void answer(Result<SubmittedRun> result) {
    on_cancellation_.reset();
    if (const auto reply = std::exchange(reply_, std::nullopt)) (*reply)(std::move(result));
  }

  Task<> answer_by(Instant time) {
    // In steps, so that a quick run leaves no long timer behind in the clock.
    while (reply_ && self_.now() < time)
      co_await self_.sleep_until(std::min(time, self_.now() + std::chrono::seconds(10)));
    if (!reply_ || plan_.run.has_ended()) co_return;
    co_await journal_.saved();
    if (!plan_.run.has_ended()) answer_so_far();
  }

  void answer_so_far() {
    const auto& run = plan_.run;
    answer(SubmittedRun{{.id = run.id,
                         .identifier = run.identifier,
                         .state = std::min(run.state, RunState::running),
                         .experiment_id = run.experiment_id,
                         .sandbox_name = run.sandbox_name},
                        plan_.await.has_value()});
  }

  Actor& self_;
  const RunPlan& plan_;
  RunJournal& journal_;
  /// Until it has been answered.
  std::optional<Reply<SubmittedRun>> reply_;
  std::optional<Error> refusal_;
  std::optional<std::stop_callback<std::function<void()>>> on_cancellation_;
};

}  // namespace sandbox::actors

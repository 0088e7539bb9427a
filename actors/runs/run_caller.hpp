#pragma once

#include "actors/runs/run_journal.hpp"
#include "store/runs.hpp"

namespace sandbox::actors {

/// The call of `run_sandbox` that started a run. It gets one answer, of what is stored, while the run may go
/// on.
class RunCaller {
 public:
  RunCaller(Actor& self, const RunPlan& plan, RunJournal& journal)
      : self_(self), plan_(plan), journal_(journal) {}

  /// `cancelled` is called on any thread.
  void attend(const Reply<SubmittedRun>& reply, std::function<void()> cancelled) {
    using namespace std::chrono_literals;
    reply_ = reply;
    on_cancellation_.emplace(reply.caller().cancellation, std::move(cancelled));
    if (const auto deadline = reply.caller().deadline) answer_by(*deadline);
    // What mcp-sandboxd's clients allow a call.
    if (self_.settings().profile == Profile::sandboxd) {
      answer_by(self_.now() + std::max<std::chrono::milliseconds>(30s, plan_.await.value_or(0ms) + 15s));
    }
  }

  auto on_progress() const { return reply_ ? reply_->caller().on_progress : nullptr; }

  /// The wait for the run's end counts from here.
  void sandbox_is_ready() { answer_by(self_.now() + plan_.await.value_or(std::chrono::milliseconds(0))); }

  /// The answer, once the run has been stored as failed.
  void sandbox_was_refused(const Error& error) { refusal_ = error; }

  void fail(const Error& error) { answer(tl::unexpected<Error>(error)); }

  /// Call once the end is stored.
  void report_end(const std::function<void()>& next) {
    if (refusal_) fail(*refusal_);
    if (!plan_.await) answer_so_far();
    if (!reply_) return next();
    self_
        .read_store([id = plan_.run.id](store::Database& database) {
          return SubmittedRun{store::load_run(database, id), true};
        })
        .always([this, next](Result<SubmittedRun> whole) {
          answer(std::move(whole));
          next();
        });
  }

 private:
  void answer(Result<SubmittedRun> result) {
    on_cancellation_.reset();
    if (const auto reply = std::exchange(reply_, std::nullopt)) (*reply)(std::move(result));
  }

  void answer_by(Instant time) {
    if (!reply_ || plan_.run.has_ended()) return;
    if (self_.now() < time) {
      // In steps, so that a quick run leaves no long timer behind in the clock.
      self_.at(std::min(time, self_.now() + std::chrono::seconds(10)), [this, time] { answer_by(time); });
      return;
    }
    journal_.save([this] {
      if (!plan_.run.has_ended()) answer_so_far();
    });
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

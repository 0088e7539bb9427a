#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "core/base/error.hpp"
#include "core/base/progress.hpp"

namespace sandbox {

/// Whoever waits for an answer. Safe to use from any thread.
struct Caller {
  ProgressSink on_progress;
  /// For what the caller must learn whatever it asked. Call it before the answer.
  std::function<void(const std::string&)> on_warning;
  std::stop_token cancellation;
  /// When the caller must have an answer, even if the work goes on.
  std::optional<std::chrono::steady_clock::time_point> deadline;

  void report(const std::string& text, std::optional<double> fraction = {}) const {
    if (on_progress) on_progress({text, fraction});
  }
  void warn(const std::string& warning) const {
    if (on_warning) on_warning(warning);
  }
};

/// The duty to answer one request. Copies share it, the first answer wins, and dropping the last copy
/// unanswered sends an error. CAF's own promises stay silent when their holder dies.
template <class T>
class Reply {
 public:
  using Receiver = std::function<void(Result<T>)>;

  explicit Reply(Receiver receiver, Caller caller = {})
      : duty_(std::make_shared<Duty>(std::move(receiver), std::move(caller))) {}

  static Reply ignored() {
    return Reply([](const Result<T>& /*result*/) {});
  }

  void operator()(Result<T> result) const { duty_->answer(std::move(result)); }
  void fail(Error error) const { duty_->answer(tl::unexpected<Error>(std::move(error))); }

  const Caller& caller() const { return duty_->caller; }
  bool answered() const { return duty_->answered; }
  /// Whether an answer would still reach the caller.
  bool is_wanted() const { return !answered() && !caller().cancellation.stop_requested(); }

  /// Tells whether the request is answered, without keeping it alive.
  std::weak_ptr<const std::atomic<bool>> watch() const {
    return std::shared_ptr<const std::atomic<bool>>(duty_, &duty_->answered);
  }

 private:
  struct Duty {
    Duty(Receiver to, Caller from) : receiver(std::move(to)), caller(std::move(from)) {}
    Duty(const Duty&) = delete;
    Duty& operator=(const Duty&) = delete;

    // NOLINTNEXTLINE(bugprone-exception-escape): receivers only pass the answer on.
    ~Duty() {
      if (answered) return;
      answer(tl::unexpected<Error>(
          Error(ErrorCode::internal_error,
                "The part of the server that held this call stopped unexpectedly; its log has the cause. "
                "Check with get_experiment whether the call took effect before repeating it.")));
    }

    void answer(Result<T> result) {
      if (!answered.exchange(true)) std::exchange(receiver, nullptr)(std::move(result));
    }

    Receiver receiver;
    Caller caller;
    std::atomic<bool> answered = false;
  };

  std::shared_ptr<Duty> duty_;
};

}  // namespace sandbox

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

#include "actors/framework/task.hpp"

namespace sandbox::actors {

/// What an actor is to do when a `Wake` with that number arrives.
using Wakeups = std::map<std::uint64_t, std::function<void()>>;

/// An entry of `Wakeups`, such as a timer. Dropping or replacing it cancels it.
class [[nodiscard]] Wakeup {
 public:
  Wakeup() = default;
  Wakeup(Wakeups& all, std::uint64_t number) : all_(&all), number_(number) {}
  Wakeup(Wakeup&& other) noexcept { *this = std::move(other); }
  Wakeup& operator=(Wakeup&& other) noexcept {
    cancel();
    all_ = std::exchange(other.all_, nullptr);
    number_ = other.number_;
    return *this;
  }
  ~Wakeup() { cancel(); }

  std::uint64_t number() const { return number_; }
  /// False once it has run.
  bool is_set() const { return all_ != nullptr && all_->contains(number_); }
  void cancel() noexcept {
    if (all_ != nullptr) std::exchange(all_, nullptr)->erase(number_);
  }

 private:
  Wakeups* all_ = nullptr;
  std::uint64_t number_ = 0;
};

using Timer = Wakeup;

/// The result of work that has started elsewhere. Awaiting it resumes the flow inside its actor, between
/// other messages. Dropping it ignores the result, and the work goes on.
template <class T>
class [[nodiscard]] Pending {
 public:
  using Value = T;

  bool await_ready() const { return slot_->has_arrived; }
  void await_suspend(std::coroutine_handle<> flow) { slot_->flow = flow; }
  T await_resume() { return unwrap(take_result()); }
  Result<T> take_result() { return std::move(*slot_->result); }

 private:
  friend class Actor;

  /// Outside the coroutine's frame, so that an answer to a dead actor touches nothing that is gone.
  struct Slot {
    /// Written on any thread, before the `Wake` is sent.
    std::optional<Result<T>> result;
    bool has_arrived = false;
    std::coroutine_handle<> flow = std::noop_coroutine();
  };

  Pending() = default;

  std::shared_ptr<Slot> slot_ = std::make_shared<Slot>();
  Wakeup wakeup_;
};

}  // namespace sandbox::actors

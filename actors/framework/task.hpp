#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "core/base/error.hpp"

namespace sandbox::actors {

namespace detail {

template <class T>
struct Returns {
  void return_value(T value) { result.emplace(std::move(value)); }
  std::optional<Result<T>> result;
};

template <>
struct Returns<Done> {
  void return_void() { result.emplace(); }
  std::optional<Result<Done>> result;
};

}  // namespace detail

/// A coroutine that runs on one actor, and starts when it is awaited. `co_await` gives its value, or throws
/// what it threw. It may take references only if its caller awaits it at once.
template <class T = Done>
class [[nodiscard]] Task {
 public:
  using Value = T;

  // NOLINTNEXTLINE(readability-identifier-naming): the language asks for this name.
  struct promise_type : detail::Returns<T> {
    Task get_return_object() { return Task(Frame::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    auto final_suspend() noexcept {
      struct ResumeCaller : std::suspend_always {
        std::coroutine_handle<> await_suspend(Frame self) noexcept { return self.promise().caller; }
      };
      return ResumeCaller{};
    }
    void unhandled_exception() {
      try {
        throw;
      } catch (const Error& error) {
        this->result.emplace(tl::unexpect, error);
      } catch (...) {
        bug = std::current_exception();
      }
    }

    std::exception_ptr bug;
    std::coroutine_handle<> caller = std::noop_coroutine();
  };

  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  /// Also ends the tasks that this one is awaiting, since its frame owns them.
  ~Task() {
    if (frame_) frame_.destroy();
  }

  bool await_ready() const { return false; }
  /// Starts the task with a plain call. GCC's symmetric transfer is a tail call only when it optimises, so a
  /// loop over tasks that never wait would overflow the stack.
  bool await_suspend(std::coroutine_handle<> caller) {
    frame_.resume();
    frame_.promise().caller = caller;
    return !frame_.done();
  }
  T await_resume() { return unwrap(take_result()); }

  Result<T> take_result() {
    if (frame_.promise().bug) std::rethrow_exception(frame_.promise().bug);
    return std::move(*frame_.promise().result);
  }

 private:
  using Frame = std::coroutine_handle<promise_type>;
  explicit Task(Frame frame) : frame_(frame) {}

  Frame frame_;
};

/// A `Task` or a `Pending`.
template <class A>
concept Awaitable = requires(A awaitable) { awaitable.take_result(); };

/// `co_await result_of(x)` gives a failure as a value, for a flow that goes on after it.
template <Awaitable A>
[[nodiscard]] auto result_of(A awaitable) {
  struct Awaiter : A {
    auto await_resume() { return this->take_result(); }
  };
  return Awaiter{std::move(awaitable)};
}

}  // namespace sandbox::actors

#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

// For a tool's call that takes several steps outside the actors.
namespace sandbox::protocol {

/// A coroutine that starts at once, and that nobody waits for. It must catch its own exceptions.
struct Flow {
  // NOLINTNEXTLINE(readability-identifier-naming): the language's name.
  struct promise_type {
    static Flow get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };
};

/// Awaits what `start` passes to its callback, and goes on in the thread that does so. A callback that is
/// dropped uncalled ends the flow. `start` must own what it uses, since the flow may end before it returns.
template <class Value>
class Called {
 public:
  using Callback = std::function<void(Value)>;
  explicit Called(std::function<void(Callback)> start) : start_(std::move(start)) {}

  static bool await_ready() { return false; }

  void await_suspend(std::coroutine_handle<> flow) {
    const auto owner = std::make_shared<Owner>(flow);
    const auto start = std::move(start_);
    try {
      start([this, owner](Value value) {
        if (!owner->flow) return;
        value_ = std::move(value);
        std::exchange(owner->flow, {}).resume();
      });
    } catch (...) {
      // The exception resumes it.
      owner->flow = {};
      throw;
    }
  }

  Value await_resume() { return std::move(*value_); }

 private:
  struct Owner {
    explicit Owner(std::coroutine_handle<> waiting) : flow(waiting) {}
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;
    ~Owner() {
      if (flow) flow.destroy();
    }
    std::coroutine_handle<> flow;
  };

  std::function<void(Callback)> start_;
  std::optional<Value> value_;
};

}  // namespace sandbox::protocol

#pragma once

#include <future>
#include <memory>
#include <variant>

#include "actors/context.hpp"
#include "actors/requests.hpp"
#include "core/base/reply.hpp"

namespace sandbox::actors {

class Runtime;

/// The actors, as the rest of the program sees them.
class Service {
 public:
  /// Starts them, and sweeps up what dead servers left behind.
  explicit Service(const Context& context);
  ~Service();

  /// Never blocks. `receiver` is called exactly once. One thread calls all receivers, so that no actor waits
  /// while a result is rendered; they must not block either. Calls on one experiment take effect in the order
  /// they were made.
  template <class Request>
  void call(Request request, typename Reply<typename Request::Response>::Receiver receiver,
            Caller caller = {}) {
    const auto pass_on = [post = poster(), receiver = std::move(receiver)](auto result) {
      post([receiver, result = std::move(result)]() mutable { receiver(std::move(result)); });
    };
    start(std::move(request), pass_on, std::move(caller));
  }

  /// For a thread that may wait.
  template <class Request>
  auto ask(Request request, Caller caller = {}) {
    using Answer = Result<typename Request::Response>;
    const auto promise = std::make_shared<std::promise<Answer>>();
    auto answer = promise->get_future();
    start(
        std::move(request), [promise](Answer result) { promise->set_value(std::move(result)); },
        std::move(caller));
    return answer;
  }

  Runtime& runtime() { return *runtime_; }

 private:
  template <class Request>
  struct Call {
    Request request;
    Reply<typename Request::Response> reply;
  };
  template <class... Any>
  using OneOf = std::variant<Call<Any>...>;
  using AnyCall = Requests::Into<OneOf>;

  template <class Request>
  void start(Request request, typename Reply<typename Request::Response>::Receiver receiver, Caller caller) {
    if (!caller.deadline) caller.deadline = deadline();
    dispatch(Call<Request>{std::move(request),
                           Reply<typename Request::Response>(std::move(receiver), std::move(caller))});
  }

  std::function<void(std::function<void()>)> poster() const;
  std::optional<std::chrono::steady_clock::time_point> deadline() const;
  void dispatch(AnyCall call);

  std::unique_ptr<Runtime> runtime_;
};

}  // namespace sandbox::actors

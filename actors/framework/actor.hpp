#pragma once

#include <deque>
#include <set>
#include <typeinfo>

#include "actors/framework/pending.hpp"
#include "actors/framework/runtime.hpp"
#include "core/base/text.hpp"
#include "store/files/flushing.hpp"

namespace sandbox::actors {

/// What `work(arguments...)` returns, with `Done` for nothing.
template <class Work, class... Arguments>
auto value_of(Work& work, Arguments&... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<Work&, Arguments&...>>) {
    std::invoke(work, arguments...);
    return Done{};
  } else {
    return std::invoke(work, arguments...);
  }
}

template <class Work, class... Arguments>
using ValueOf = decltype(value_of(std::declval<Work&>(), std::declval<Arguments&>()...));

/// Answers with what `work` returns or throws.
template <class T, class Work>
void settle(const Reply<T>& reply, Work work) {
  try {
    reply(value_of(work));
  } catch (const Error& error) {
    reply.fail(error);
  } catch (const std::exception& bug) {
    reply.fail(internal_error(bug));
  }
}

/// The state and behaviour of one CAF actor. A subclass names its `Address`, and has a `handle` for each
/// message in it. The moment the actor ends, its flows and then this object are destroyed, which answers
/// every request that they still hold.
class Actor {
 public:
  Actor() = default;
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  virtual ~Actor();

  Runtime& runtime() const { return *runtime_; }
  const Context& context() const { return runtime_->context(); }
  const Settings& settings() const { return context().settings; }
  store::StateDirectory& state_directory() const { return context().state; }
  const std::string& id() const { return identity_.id; }
  Instant now() const { return runtime_->now(); }

  template <class Address>
  Address address() const {
    return caf::actor_cast<Address>(control_);
  }

  /// A reply to hand out, and the answer that it will get.
  template <class T>
  std::pair<Pending<T>, Reply<T>> expect(Caller caller = {}) {
    auto pending = make_pending<T>();
    Reply<T> reply(
        [slot = pending.slot_, wake = Wake{pending.wakeup_.number()},
         self = address<AnyAddress>()](Result<T> result) {
          slot->result.emplace(std::move(result));
          send(self, wake);
        },
        std::move(caller));
    return {std::move(pending), std::move(reply)};
  }

  /// The work reports its progress to `caller`, and sees its cancellation and deadline.
  template <class Address, Request R>
  Pending<typename R::Response> ask(const Address& to, R request, Caller caller = {}) {
    auto [answer, reply] = expect<typename R::Response>(std::move(caller));
    send(to, std::move(request), std::move(reply));
    return std::move(answer);
  }

  template <Request R>
  Pending<typename R::Response> ask_experiment(R request, Caller caller = {}) {
    auto [answer, reply] = expect<typename R::Response>(std::move(caller));
    route(runtime_->registry(), std::move(request), std::move(reply));
    return std::move(answer);
  }

  template <Request R>
  Pending<typename R::Response> ask_engine(R request, Caller caller = {}) {
    return ask(runtime_->docker_client(), std::move(request), std::move(caller));
  }

  // The next four run `work` on another thread, where it may outlive this actor. So it must capture by value.
  // The first three call `work(resource, arguments...)`, with copies of the arguments.

  /// Sees every write that has been answered, and never waits for one.
  template <class Work, class... Arguments>
  auto read_store(Work work, Arguments... arguments) {
    return borrow<Transact, Database>(runtime_->store_reader(), std::move(work), std::move(arguments)...);
  }
  template <class Work, class... Arguments>
  auto write_store(Work work, Arguments... arguments) {
    return borrow<Transact, Database>(runtime_->persistence(), std::move(work), std::move(arguments)...);
  }
  template <class Work, class... Arguments>
  auto use_engine(Work work, Arguments... arguments) {
    return borrow<UseEngine, Backend>(runtime_->docker_client(), std::move(work), std::move(arguments)...);
  }
  /// The contents that `work` stores are on disk before its result goes out, so no record can name one that a
  /// power cut would take.
  template <class Work>
  auto offload(Work work) {
    auto [answer, reply] = expect<ValueOf<Work>>();
    runtime_->run_blocking([work = std::move(work), reply]() mutable {
      settle(reply, [&work] {
        auto value = value_of(work);
        store::flush_new_contents();
        return value;
      });
    });
    return std::move(answer);
  }

  /// Runs `flow(child, arguments...)` in a child actor, which keeps copies of the arguments.
  template <class Flow, class... Arguments>
  auto in_child(const std::string& kind, Flow flow, Arguments... arguments) {
    auto [answer, reply] = expect<typename ValueOf<Flow, Actor, Arguments...>::Value>();
    start_child(kind, [reply, flow = std::move(flow), ... kept = std::move(arguments)](Actor& child) mutable {
      child.launch(flow(child, kept...), reply);
    });
    return std::move(answer);
  }
  /// The child ends when it has nothing left to wait for.
  void start_child(const std::string& kind, std::function<void(Actor&)> body);

  /// Starts a flow that nobody awaits. Its failure answers `reply`, and so does its value if it is a `T`.
  template <Awaitable A, class T>
  void launch(A flow, Reply<T> reply) {
    own(answer_with(std::move(flow), std::move(reply)));
  }
  /// Its failure is only logged.
  void launch(Task<> flow);

  Timer at(Instant due, std::function<void()> action);
  Timer after(std::chrono::milliseconds delay, std::function<void()> action) {
    return at(now() + delay, std::move(action));
  }
  /// No timer is set for a caller with no deadline.
  Timer at_deadline(const Caller& caller, std::function<void()> action) {
    return caller.deadline ? at(*caller.deadline, std::move(action)) : Timer();
  }
  Pending<Done> sleep_until(Instant due);
  Pending<Done> sleep(std::chrono::milliseconds delay) { return sleep_until(now() + delay); }

  /// Monitors the child, and ends it with this actor. `spawn_child` calls this.
  void adopt(Child child);

 protected:
  virtual void start() {}
  /// A word or two for `sandbox://actors`.
  virtual std::string state() const { return "ready"; }
  virtual void child_ended(const ActorIdentity& /*child*/, bool /*crashed*/) {}
  virtual void after_message() {}

  bool is_waiting() const { return !wakeups_.empty(); }
  void quit();

 private:
  template <class Logic>
  friend class Host;

  /// The outermost coroutine of a flow. It frees itself at its end, and a bug in it ends the actor.
  struct Root {
    // NOLINTNEXTLINE(readability-identifier-naming): the language asks for this name.
    struct promise_type {
      ~promise_type() { owner->flows_.erase(Frame::from_promise(*this)); }
      Root get_return_object() { return {Frame::from_promise(*this)}; }
      std::suspend_always initial_suspend() noexcept { return {}; }
      std::suspend_never final_suspend() noexcept { return {}; }
      void return_void() {}
      /// Not `throw;`, after which Clang's optimiser has the frame destroy its locals twice.
      void unhandled_exception() const { owner->bug_ = std::current_exception(); }

      Actor* owner = nullptr;
    };
    using Frame = std::coroutine_handle<promise_type>;
    Frame frame;
  };

  template <class A, class T>
  static Root answer_with(A flow, Reply<T> reply) {
    auto result = co_await result_of(std::move(flow));
    if constexpr (std::same_as<typename A::Value, T>) {
      reply(std::move(result));
    } else if (!result) {
      reply.fail(std::move(result.error()));
    }
  }

  template <class T>
  Pending<T> make_pending() {
    Pending<T> pending;
    pending.wakeup_ = hold([slot = pending.slot_] {
      slot->has_arrived = true;
      slot->flow.resume();
    });
    return pending;
  }

  /// Has the actor that owns a `Resource` run `work` on it.
  template <class Message, class Resource, class Address, class Work, class... Arguments>
  auto borrow(const Address& owner, Work work, Arguments... arguments) {
    using T = ValueOf<Work, Resource, Arguments...>;
    auto [answer, reply] = expect<T>();
    const auto value = std::make_shared<std::optional<T>>();
    auto run = [value, work = std::move(work), ... kept = std::move(arguments)](Resource& it) mutable {
      *value = value_of(work, it, kept...);
    };
    send(owner, Message{std::move(run)}, pass_on(value, std::move(reply)));
    return std::move(answer);
  }

  template <class T>
  static Reply<Done> pass_on(const std::shared_ptr<std::optional<T>>& value, Reply<T> reply) {
    return Reply<Done>([value, reply = std::move(reply)](const Result<Done>& done) {
      done ? reply(std::move(**value)) : reply.fail(done.error());
    });
  }

  void attach(caf::scheduled_actor& self, Runtime& runtime, ActorIdentity identity);
  void own(Root flow);
  void end_flows();
  void rethrow_bug();
  Wakeup hold(std::function<void()> action);
  void send_at(Instant due, Wake wake);
  void wake(Wake wake);
  void note(const std::type_info& message, std::weak_ptr<const std::atomic<bool>> answered = {});
  Description describe();

  caf::scheduled_actor* self_ = nullptr;
  caf::actor_control_block* control_ = nullptr;
  Runtime* runtime_ = nullptr;
  ActorIdentity identity_;
  Wakeups wakeups_;
  std::uint64_t last_wakeup_ = 0;
  std::set<Root::Frame> flows_;
  /// From the end of the flow that threw it until the actor does.
  std::exception_ptr bug_;
  std::map<caf::actor_id, Child> children_;
  std::vector<std::weak_ptr<const std::atomic<bool>>> requests_;
  std::deque<std::pair<const std::type_info*, Timestamp>> recent_;
};

}  // namespace sandbox::actors

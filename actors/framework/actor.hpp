#pragma once

#include <deque>
#include <map>
#include <typeinfo>

#include "actors/framework/runtime.hpp"
#include "store/flushing.hpp"

namespace sandbox::actors {

/// Logs a bug, and gives the error that its caller gets.
Error internal_error(const std::exception& bug);

/// Runs `step`, and turns an `Error` that it throws into the answer.
template <class T, class Step>
void attempt(const Reply<T>& reply, Step&& step) {
  try {
    std::forward<Step>(step)();
  } catch (const Error& error) {
    reply.fail(error);
  }
}

/// What `work(arguments...)` returns, with `Done` for nothing.
template <class Work, class... Arguments>
auto value_of(Work& work, Arguments&... arguments) {
  if constexpr (std::is_void_v<decltype(work(arguments...))>) {
    work(arguments...);
    return Done{};
  } else {
    return work(arguments...);
  }
}

/// Answers with what `work` returns or throws.
template <class T, class Work>
void settle(const Reply<T>& reply, Work&& work) {
  try {
    attempt(reply, [&] { reply(value_of(work)); });
  } catch (const std::exception& bug) {
    reply.fail(internal_error(bug));
  }
}

/// A result that is on its way. The work starts when `then` or `always` is called, and their function runs
/// inside the actor, between its other messages, and never after its death.
template <class T>
class [[nodiscard]] Pending {
 public:
  Pending(Actor& actor, std::function<void(Reply<T>)> start) : actor_(actor), start_(std::move(start)) {}

  /// Lets the work report progress to `caller`, and see its cancellation and deadline.
  Pending on_behalf_of(Caller caller) && {
    caller_ = std::move(caller);
    return std::move(*this);
  }

  void always(std::function<void(Result<T>)> next) &&;

  /// A failure, here or thrown by `next`, answers `reply`.
  template <class R>
  void then(Reply<R> reply, std::function<void(T)> next) && {
    std::move(*this).always([reply = std::move(reply), next = std::move(next)](Result<T> result) {
      attempt(reply, [&] { next(unwrap(std::move(result))); });
    });
  }

  void answer(Reply<T> reply) && { std::move(*this).always(std::move(reply)); }

 private:
  Actor& actor_;
  std::function<void(Reply<T>)> start_;
  Caller caller_;
};

/// The state and behaviour of one CAF actor. A subclass names its `Address`, and has a `handle` for each
/// message in it. It is destroyed the moment the actor ends, which answers every request that it still holds.
class Actor {
 public:
  using Timer = std::uint64_t;

  Actor() = default;
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  virtual ~Actor();

  Runtime& runtime() const { return *runtime_; }
  const Settings& settings() const { return runtime_->context().settings; }
  store::StateDirectory& state_directory() const { return runtime_->context().state; }
  const std::string& id() const { return identity_.id; }
  Instant now() const { return runtime_->now(); }

  template <class Address>
  Address address() const {
    return caf::actor_cast<Address>(control_);
  }

  template <class Address, Request R>
  Pending<typename R::Response> ask(const Address& to, R request) {
    return {*this, [to, request = std::move(request)](ReplyTo<R> reply) mutable {
              send(to, std::move(request), std::move(reply));
            }};
  }

  template <Request R>
  Pending<typename R::Response> ask_experiment(R request) {
    return {*this, [this, request = std::move(request)](ReplyTo<R> reply) mutable {
              route(runtime_->registry(), std::move(request), std::move(reply));
            }};
  }

  /// Runs `query(database)` in the persistence actor. It must capture by value.
  template <class Query>
  auto read_store(Query query) {
    return transact(store::Access::read, std::move(query));
  }
  template <class Update>
  auto write_store(Update update) {
    return transact(store::Access::write, std::move(update));
  }

  /// Runs `work`, which may block and must capture by value, on another thread. The contents that it stores
  /// are on disk before its result goes out, so no record can name one that a power cut would take.
  template <class Work>
  auto offload(Work work) {
    using T = decltype(value_of(work));
    return Pending<T>(*this, [this, work = std::move(work)](Reply<T> reply) mutable {
      runtime_->run_blocking([work = std::move(work), reply]() mutable {
        settle(reply, [&work] {
          auto value = value_of(work);
          store::flush_new_contents();
          return value;
        });
      });
    });
  }

  /// Runs work of several steps as a child actor, which ends when it has nothing left to wait for.
  void start_task(const std::string& kind, std::function<void(Actor&)> body);
  template <class T>
  Pending<T> task(std::string kind, std::function<void(Actor&, Reply<T>)> body) {
    return {*this, [this, kind = std::move(kind), body = std::move(body)](Reply<T> reply) {
              start_task(kind, [body, reply](Actor& self) { attempt(reply, [&] { body(self, reply); }); });
            }};
  }

  Timer at(Instant due, std::function<void()> next);
  Timer after(std::chrono::milliseconds delay, std::function<void()> next) {
    return at(now() + delay, std::move(next));
  }
  /// Harmless if the timer has fired, or is 0.
  void cancel(Timer timer) { continuations_.erase(timer); }

  /// A reply whose answer runs `next` inside this actor.
  template <class T>
  Reply<T> resume_with(std::function<void(Result<T>)> next, Caller caller = {}) {
    const auto slot = std::make_shared<std::optional<Result<T>>>();
    const Wake wake{hold([slot, next = std::move(next)] { next(std::move(**slot)); })};
    return Reply<T>(
        [slot, wake, self = address<AnyAddress>()](Result<T> result) {
          slot->emplace(std::move(result));
          send(self, wake);
        },
        std::move(caller));
  }

  /// Holds a lock or the like for as long as this actor lives.
  void keep(std::shared_ptr<void> held) { kept_.push_back(std::move(held)); }

  /// Monitors the child, and ends it with this actor. `spawn_child` calls this.
  void adopt(Child child);

 protected:
  virtual void start() {}
  /// A word or two for `sandbox://actors`.
  virtual std::string state() const { return "ready"; }
  virtual void child_ended(const ActorIdentity& /*child*/, bool /*crashed*/) {}
  virtual void after_message() {}

  bool is_waiting() const { return !continuations_.empty(); }
  void quit();

 private:
  template <class Logic>
  friend class Host;

  template <class Work>
  auto transact(store::Access access, Work work) {
    using T = decltype(value_of(work, std::declval<store::Database&>()));
    return Pending<T>(*this, [this, access, work = std::move(work)](Reply<T> reply) mutable {
      const auto value = std::make_shared<std::optional<T>>();
      auto run = [value, work = std::move(work)](store::Database& database) mutable {
        *value = value_of(work, database);
      };
      send(runtime_->persistence(), Transact{access, std::move(run)},
           Reply<Done>([value, reply](Result<Done> committed) {
             committed ? reply(std::move(**value)) : reply.fail(committed.error());
           }));
    });
  }

  void attach(caf::scheduled_actor& self, Runtime& runtime, ActorIdentity identity);
  std::uint64_t hold(std::function<void()> continuation);
  void wake(Wake wake);
  void note(const std::type_info& message, std::weak_ptr<const std::atomic<bool>> answered = {});
  Description describe();

  caf::scheduled_actor* self_ = nullptr;
  caf::actor_control_block* control_ = nullptr;
  Runtime* runtime_ = nullptr;
  ActorIdentity identity_;
  std::map<std::uint64_t, std::function<void()>> continuations_;
  std::uint64_t last_continuation_ = 0;
  std::map<caf::actor_id, Child> children_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<std::weak_ptr<const std::atomic<bool>>> requests_;
  std::deque<std::pair<const std::type_info*, Timestamp>> recent_;
};

template <class T>
void Pending<T>::always(std::function<void(Result<T>)> next) && {
  const auto reply = actor_.resume_with<T>(std::move(next), std::move(caller_));
  attempt(reply, [&] { start_(reply); });
}

}  // namespace sandbox::actors

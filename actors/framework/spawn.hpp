#pragma once

#include <caf/typed_event_based_actor.hpp>

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// The typed CAF actor that runs an `Actor`.
template <class Logic>
class Host : public Logic::Address::base {
 public:
  using Base = typename Logic::Address::base;
  using Behavior = typename Base::behavior_type;

  Host(caf::actor_config& config, std::shared_ptr<Logic> logic, Runtime* runtime, ActorIdentity identity)
      : Base(config), logic_(std::move(logic)) {
    actor().attach(*this, *runtime, std::move(identity));
  }

  Behavior make_behavior() override {
    actor().start();
    return behavior_for(static_cast<typename Logic::Address*>(nullptr));
  }

  void on_exit() override {
    actor().end_flows();
    logic_.reset();
  }

 private:
  Actor& actor() { return *logic_; }

  template <class... Messages, class... Outputs>
  Behavior behavior_for(
      caf::typed_actor<caf::typed_mpi<caf::detail::type_list<Mail<Messages>>, Outputs>...>* /*tag*/) {
    return {[this](Mail<Messages>& mail) {
      deliver(mail);
      actor().after_message();
    }...};
  }

  void deliver(Mail<Wake>& mail) { actor().wake(mail.message); }
  void deliver(Mail<Describe>& mail) { mail.reply(actor().describe()); }

  /// A handler is a flow or a plain function. It takes the reply too if it needs the caller, answers early or
  /// passes the request on.
  template <Request R>
  void deliver(Mail<R>& mail) {
    actor().note(typeid(R), mail.reply.watch());
    const auto handle = [&] {
      if constexpr (requires { logic_->handle(mail.message, mail.reply); }) {
        return logic_->handle(std::move(mail.message), mail.reply);
      } else {
        return logic_->handle(std::move(mail.message));
      }
    };
    try {
      if constexpr (std::is_void_v<decltype(handle())>) {
        handle();
      } else if constexpr (Awaitable<decltype(handle())>) {
        actor().launch(handle(), mail.reply);
      } else {
        mail.reply(handle());
      }
    } catch (const Error& error) {
      mail.reply.fail(error);
    }
  }

  template <class M>
  void deliver(Mail<M>& mail) {
    actor().note(typeid(M));
    if constexpr (std::is_void_v<decltype(logic_->handle(mail.message))>) {
      logic_->handle(std::move(mail.message));
    } else {
      actor().launch(logic_->handle(std::move(mail.message)));
    }
  }

  std::shared_ptr<Logic> logic_;
};

/// A `Logic` with `kBlocks` gets a thread of its own.
template <class Logic, class... Arguments>
typename Logic::Address spawn(Runtime& runtime, const ActorIdentity& identity, Arguments&&... arguments) {
  auto logic = std::make_shared<Logic>(std::forward<Arguments>(arguments)...);
  if constexpr (requires { Logic::kBlocks; }) {
    if (runtime.context().scheduling == Scheduling::threads) {
      return runtime.system().spawn<Host<Logic>, caf::detached>(std::move(logic), &runtime, identity);
    }
  }
  return runtime.system().spawn<Host<Logic>>(std::move(logic), &runtime, identity);
}

template <class Logic, class... Arguments>
typename Logic::Address spawn_child(Actor& parent, ActorIdentity identity, Arguments&&... arguments) {
  identity.parent = parent.id();
  auto address = spawn<Logic>(parent.runtime(), identity, std::forward<Arguments>(arguments)...);
  parent.adopt({std::move(identity), address});
  return address;
}

}  // namespace sandbox::actors

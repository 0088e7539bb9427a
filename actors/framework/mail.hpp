#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/send.hpp>
#include <caf/typed_actor.hpp>

#include "actors/requests.hpp"
#include "core/base/reply.hpp"

// How messages travel. CAF's interfaces change between its releases, so only this file, `actor.*`,
// `spawn.hpp` and `runtime.*` name them.
namespace sandbox::actors {

template <class M>
concept Request = requires { typename M::Response; };

template <Request R>
using ReplyTo = Reply<typename R::Response>;

template <class M>
struct Mail {
  M message;
};

/// A request carries the duty to answer it, wherever it is passed on to.
template <Request R>
struct Mail<R> {
  R message;
  ReplyTo<R> reply;
};

}  // namespace sandbox::actors

/// Mail never leaves the process, so it needs no serialisation.
template <class M>
struct caf::allowed_unsafe_message_type<sandbox::actors::Mail<M>> : std::true_type {};

namespace sandbox::actors {

/// An answer has arrived for the actor, or one of its timers is due.
struct Wake {
  std::uint64_t number = 0;
};

struct Description;
struct Describe {
  using Response = Description;
};

/// The address of an actor that takes these messages. Sending it any other does not compile.
template <class... Messages>
using Protocol = caf::typed_actor<caf::reacts_to<Mail<Wake>>, caf::reacts_to<Mail<Describe>>,
                                  caf::reacts_to<Mail<Messages>>...>;

using AnyAddress = Protocol<>;

struct Child {
  ActorIdentity identity;
  AnyAddress address;
};

struct Description {
  ActorView view;
  std::vector<Child> children;
};

/// Safe from any thread. A request to a dead actor is answered with an error.
template <class Address, class M, class... Replies>
void send(const Address& to, M message, Replies... reply) {
  caf::anon_send(to, Mail<M>{std::move(message), std::move(reply)...});
}

/// For a request whose answer nobody needs.
template <class Address, Request R>
void tell(const Address& to, R request) {
  send(to, std::move(request), ReplyTo<R>::ignored());
}

}  // namespace sandbox::actors

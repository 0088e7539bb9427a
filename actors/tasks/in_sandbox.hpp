#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Connects to the experiment's sandbox, and runs `work(guest)`, which may block, on another thread.
template <class Work>
auto in_sandbox(Actor& self, const Experiment& experiment, Work work,
                IfStopped if_stopped = IfStopped::start) {
  using T = decltype(value_of(work, std::declval<Guest&>()));
  return Pending<T>(self, [&self, experiment, if_stopped, work = std::move(work)](Reply<T> reply) {
    require_sandbox(experiment);
    self.ask(self.runtime().docker_client(), Connect{experiment, if_stopped})
        .then(reply, [&self, work, reply](Connection connection) {
          self.offload([work, guest = connection.guest] { return work(*guest); }).answer(reply);
        });
  });
}

}  // namespace sandbox::actors

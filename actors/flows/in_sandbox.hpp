#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Connects to the experiment's sandbox, and runs `work(guest)` as `Actor::offload` would.
template <class Work>
Task<ValueOf<Work, Guest>> in_sandbox(Actor& self, const Experiment& experiment, Work work,
                                      IfStopped if_stopped = IfStopped::start) {
  require_sandbox(experiment);
  const auto connection = co_await self.ask_engine(Connect{ref_to(experiment), if_stopped});
  auto done =
      self.offload([work = std::move(work), guest = connection.guest] { return std::invoke(work, *guest); });
  if constexpr (std::same_as<ValueOf<Work, Guest>, Done>) {
    co_await done;
  } else {
    co_return co_await done;
  }
}

}  // namespace sandbox::actors

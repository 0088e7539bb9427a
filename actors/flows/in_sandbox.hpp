#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Connects to one of an experiment's containers, and runs `work(guest)` as `Actor::offload` would.
template <class Work>
Task<ValueOf<Work, Guest>> in_container(Actor& self, SandboxRef ref, Work work, IfStopped if_stopped) {
  const auto connection = co_await self.ask_engine(Connect{std::move(ref), if_stopped});
  auto done =
      self.offload([work = std::move(work), guest = connection.guest] { return std::invoke(work, *guest); });
  if constexpr (std::same_as<ValueOf<Work, Guest>, Done>) {
    co_await done;
  } else {
    co_return co_await done;
  }
}

/// The same for its sandbox.
template <class Work>
Task<ValueOf<Work, Guest>> in_sandbox(Actor& self, const Experiment& experiment, Work work,
                                      IfStopped if_stopped = IfStopped::start) {
  require_sandbox(experiment);
  auto done = in_container(self, ref_to(experiment), std::move(work), if_stopped);
  if constexpr (std::same_as<ValueOf<Work, Guest>, Done>) {
    co_await std::move(done);
  } else {
    co_return co_await std::move(done);
  }
}

}  // namespace sandbox::actors

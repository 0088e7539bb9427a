#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Lets an actor's flows wait for another of its flows. Each looks again at what it waits for.
class Bell {
 public:
  Pending<Done> next_ring(Actor& self) {
    auto [rung, listener] = self.expect<Done>();
    listeners_.push_back(std::move(listener));
    return std::move(rung);
  }

  void ring() {
    for (const auto& listener : std::exchange(listeners_, {})) listener(Done{});
  }

 private:
  std::vector<Reply<Done>> listeners_;
};

}  // namespace sandbox::actors

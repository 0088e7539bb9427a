#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// What a test run owes to its environment.
struct EnvironmentCheck {
  /// As in `environment::Freshness`.
  std::string rebuilds;
  Strings warnings;
  /// Why the run cannot pass, unless its own command installs.
  std::optional<std::string> doubt;
};

Task<EnvironmentCheck> check_environment(Actor& self, const Experiment& experiment);

}  // namespace sandbox::actors

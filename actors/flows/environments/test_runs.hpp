#pragma once

#include "actors/framework/actor.hpp"
#include "project/environment/dependencies/dependencies.hpp"

namespace sandbox::actors {

/// What a test run owes to its environment.
struct EnvironmentCheck {
  /// As in `environment::Freshness`.
  std::string rebuilds;
  Strings warnings;
  std::vector<environment::DependencyList> dependency_lists;
};

Task<EnvironmentCheck> check_environment(Actor& self, const Experiment& experiment);

/// After a run that has passed, and whose command may have installed. It never fails: a pass that cannot be
/// checked becomes `unknown`.
Task<> check_dependencies(Actor& self, const Experiment& experiment,
                          const std::vector<environment::DependencyList>& dependency_lists,
                          TestSummary& summary);

}  // namespace sandbox::actors

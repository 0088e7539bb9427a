#pragma once

#include "actors/framework/actor.hpp"

// The cache of projects' environments. Each function takes a plan whose environment has work to do.
namespace sandbox::actors {

/// What an environment's image is on this engine, now.
struct EnvironmentKeys {
  std::string cache;
  /// Names the registries that its package managers use.
  std::string registries;

  bool operator==(const EnvironmentKeys&) const = default;
};

Task<EnvironmentKeys> find_keys(Actor& self, const ExperimentPlan& plan);

/// Has a plan that is not stored yet start from its cached environment, if there is one.
Task<> look_in_cache(Actor& self, ExperimentPlan& plan);

/// The same for a stored one, after waiting for whoever is building it. Otherwise gives the right to build
/// it.
Task<std::shared_ptr<store::ExperimentLock>> await_cache(Actor& self, ExperimentPlan& plan,
                                                         const EnvironmentKeys& keys, const Caller& caller);

/// An environment that has been built, and is yet to be copied into the cache.
struct DueEntry {
  std::shared_ptr<store::ExperimentLock> right_to_cache;
  std::string key;
  Strings read_paths;
};

/// The experiment is stored, and nothing but the build has run in it. A failure becomes one of its warnings.
Task<> save_to_cache(Actor& self, Experiment& experiment, const DueEntry& due, const Caller& caller);

/// The same for one whose creation has been answered. It needs the experiment's turn.
Task<> save_after_creation(Actor& self, Experiment& experiment, const DueEntry& due);

/// Has an experiment whose sandbox has just been built start from a copy of that: its entry, if that is the
/// same, or else one that goes with the experiment.
Task<> start_from_own_build(Actor& self, Experiment& experiment, bool is_ahead_of_cache);

/// Takes the entry that the plan started from out of the cache, and makes the plan one that builds.
Task<> drop_from_cache(Actor& self, ExperimentPlan& plan);

}  // namespace sandbox::actors

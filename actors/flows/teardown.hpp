#pragma once

#include "actors/framework/actor.hpp"

// A destroy stores each step before it takes it, so whoever next gets the experiment's lock can finish it.
namespace sandbox::actors {

struct TornDown {
  bool container_removed = false;
  Strings warnings;
};

/// The first step, which comes before the jobs are cancelled.
Task<> begin_destroy(Actor& self, const Experiment& experiment, const Destroy& request);

/// Saves the patch, and removes the sandbox only once that is on disk. A failure calls the destroy off.
Task<TornDown> tear_down(Actor& self, const Experiment& experiment, const Destroy& request);

/// The last step.
Task<Report> record_destroyed(Actor& self, const Experiment& experiment, const std::string& reason,
                              const Strings& warnings);

/// For a destroy whose server died. Gives the experiment as it then is, destroyed or not.
Task<Experiment> finish_destroy(Actor& self, const Experiment& experiment);

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

// A destroy stores each step before it takes it, so whoever next gets the experiment's lock can finish it.
namespace sandbox::actors {

struct TornDown {
  bool container_removed = false;
  std::vector<std::string> warnings;
};

/// The first step, which comes before the jobs are cancelled.
Pending<Done> begin_destroy(Actor& self, const Experiment& experiment, const Destroy& request);

/// Saves the patch, and removes the sandbox only once that is on disk. A failure calls the destroy off.
Pending<TornDown> tear_down(Actor& parent, const Experiment& experiment, const Destroy& request);

/// The last step.
Pending<Report> record_destroyed(Actor& self, const Experiment& experiment, const std::string& reason,
                                 const std::vector<std::string>& warnings);

/// For a destroy whose server died. Gives the experiment as it then is, destroyed or not.
Pending<Experiment> finish_destroy(Actor& parent, const Experiment& experiment);

}  // namespace sandbox::actors

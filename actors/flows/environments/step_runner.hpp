#pragma once

#include "actors/framework/actor.hpp"
#include "project/environment/recipe.hpp"

namespace sandbox::actors {

/// Has an experiment that is being created run steps, each with the network that is due to it. That needs
/// `begin_downloads`.
class StepRunner {
 public:
  StepRunner(Actor& self, const ExperimentAddress& owner, const Experiment& experiment, const Caller& caller)
      : self_(self), owner_(owner), experiment_(experiment), caller_(caller) {}

  /// Says what the next steps are for.
  void begin(std::string activity);
  /// `learns` is as in `set_download_access`.
  Task<Job> run(const environment::Step& step, bool learns = false);
  /// Makes what the steps did to the workspace no change.
  Task<Baseline> settle(Baseline imported);

 private:
  Actor& self_;
  const ExperimentAddress& owner_;
  const Experiment& experiment_;
  const Caller& caller_;
  std::string activity_;
};

}  // namespace sandbox::actors

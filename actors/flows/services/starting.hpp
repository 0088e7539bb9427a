#pragma once

#include "actors/flows/visits.hpp"

namespace sandbox::actors {

/// During a creation, once the sandbox is on record: makes and starts the experiment's services, and waits
/// for them. One that fails gets a `failure`, and the experiment a warning.
Task<> start_services(Actor& self, const ExperimentAddress& owner, Experiment& experiment,
                      const Caller& caller);

/// Starts its container if that has stopped, and readies both it and the sandbox for its job. Gives whether
/// it had stopped.
Task<bool> wake_service(Actor& self, const Experiment& experiment, const SideService& service);

}  // namespace sandbox::actors

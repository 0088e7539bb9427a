#pragma once

#include "actors/flows/visits.hpp"

// Whether services work, and what to say if they do not.
namespace sandbox::actors {

/// Waits until the service, whose job has been started, is ready or has ended, or its time is up. Sets its
/// status, its open ports and its failure.
Task<> await_service(Actor& self, const Experiment& experiment, SideService& service, const Caller& caller);

/// Sentences on each service that is not well, for the hint of a job that has failed.
Task<Strings> find_service_faults(Actor& self, const Experiment& experiment);

}  // namespace sandbox::actors

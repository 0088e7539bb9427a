#pragma once

#include "actors/flows/visits.hpp"

namespace sandbox::actors {

/// A pull can take minutes, and others may want it, so a cancellation only stops the waiting.
Task<> ensure_image(Actor& self, const Experiment& experiment, std::string name, const Caller& caller);

}  // namespace sandbox::actors

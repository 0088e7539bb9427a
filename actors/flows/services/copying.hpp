#pragma once

#include "actors/flows/visits.hpp"

namespace sandbox::actors {

/// Saves each service's files as a part of the snapshot. Gives their size, and what they lack.
Task<SavedSnapshot> save_services(Actor& self, const Snapshot& snapshot);

}  // namespace sandbox::actors

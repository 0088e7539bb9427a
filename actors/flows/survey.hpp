#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Brings the records of these experiments up to date, and wakes no sandbox: it settles what a dead server
/// left unfinished, saves unsaved work, and recovers that of containers which are gone. It never fails.
/// Gives the ids of those whose container is gone.
Task<Strings> catch_up(Actor& self, std::vector<Experiment> experiments);

}  // namespace sandbox::actors

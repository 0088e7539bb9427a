#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Starts the actor that admits runs, gets them their sandboxes, and tells those who follow them of news.
RunManagerAddress spawn_run_manager(Actor& parent, const ActorIdentity& identity);

}  // namespace sandbox::actors

#pragma once

#include "docker/engine.hpp"

// A snapshot is a commit of a container, tagged with the snapshot's id.
namespace sandbox::docker {

/// As `Backend::save_snapshot`.
SavedSnapshot commit_snapshot(Engine& engine, const Experiment& experiment, const std::string& id,
                              const std::string& instance);

/// As the engine describes an image, with the user and the entrypoint of the one that it all began with.
Json inspect_snapshot(Engine& engine, const std::string& id);

void remove_snapshot(Engine& engine, const std::string& id);

}  // namespace sandbox::docker

#pragma once

#include "docker/engine.hpp"

// A snapshot is an image of a container's files, tagged with the snapshot's id.
namespace sandbox::docker {

/// The containerd image store drops an image when its tag is built again, even under a running container.
/// There, this puts what a snapshot needs to know of the image into the container's labels.
void keep_origin(Json& container_request, const Json& image, const Json& engine_info);

/// As `SavesSnapshots::save_snapshot`.
SavedSnapshot commit_snapshot(Engine& engine, const SandboxRef& ref, const std::string& id);

/// As `SavesSnapshots::save_template`. The image gets all that `deliver_guest` would give a container of it.
SavedSnapshot commit_template(Engine& engine, const SandboxRef& ref, const std::string& id);

/// As `SharesImages::describe_own_files`.
OwnFilesWish describe_own_files(Engine& engine, const SandboxRef& ref);

/// Of the image that a new container would start from. Empty if the engine lacks that.
std::string image_id_for(Engine& engine, const SandboxRef& ref);

/// Whether `image`, from `inspect_snapshot`, is a template, with this server's guest.
bool is_ready_to_start(Engine& engine, const SandboxRef& ref, const Json& image);

/// As the engine describes an image, with the user and the entrypoint of the one that it all began with.
Json inspect_snapshot(Engine& engine, const std::string& id);

void remove_snapshot(Engine& engine, const std::string& id);

}  // namespace sandbox::docker

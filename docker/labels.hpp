#pragma once

#include "docker/engine.hpp"

// Writes the labels of what the server makes, and finds things again by them.
namespace sandbox::docker {

/// What everything that belongs to an experiment has.
Json owner_labels(const SandboxRef& ref, const std::string& instance);

/// With an identifier, a container has mcp-sandboxd's labels too. `own_image` is as in `EngineObject`.
Json container_labels(const SandboxRef& ref, const RunSettings& runs, const std::string& instance,
                      const std::string& own_image);

/// Of the names of the volumes that the server makes.
inline constexpr const char* kVolumePrefix = "sandbox-mcp-";

Json courier_labels(const SandboxRef& ref, const std::string& instance);
Json own_image_labels(const SandboxRef& ref, const std::string& instance);

/// On the image of a snapshot: the instance that claims it.
inline constexpr const char* kSnapshotOf = "sandbox-mcp.snapshot-of";
inline constexpr const char* kSnapshotRepository = "sandbox-mcp-snapshot";
inline std::string snapshot_image(const std::string& id) { return kSnapshotRepository + (":" + id); }
Json snapshot_labels(const std::string& instance);
/// This instance's containers of exactly that image.
std::vector<EngineObject> list_containers_on(Engine& engine, const std::string& image_id);
std::vector<EngineObject> list_snapshots(Engine& engine);

/// As `Backend::list`, but for snapshots. An own image that has no container comes as a container with no id.
std::vector<EngineObject> list_objects(Engine& engine, const std::optional<std::string>& experiment_id);

/// As `Backend::list_labelled`, newest first.
std::vector<EngineObject> list_labelled(Engine& engine, const std::optional<std::string>& identifier);

}  // namespace sandbox::docker

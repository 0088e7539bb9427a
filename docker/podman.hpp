#pragma once

#include "docker/engine.hpp"

// Where Podman's imitation of Docker's API falls short.
namespace sandbox::docker {

/// The oldest version of Podman's own API that can make a network.
inline constexpr const char* kLibpodVersion = "/v4.0.0";

/// Whether this answer to `/version` is Podman's.
bool names_podman(const Json& version);

/// Podman's `/info` looks for cgroup v1 mounts, so on v2 it denies limits that it does enforce. Its own
/// `/libpod/info` has the controllers. If that names none, all limits are asked for.
void correct_cgroup_facts(Json& info, const Json& libpod_info);

/// Throws UNSUPPORTED for a Podman that ignores the labels and settings that come with a commit.
void check_can_commit(const Engine::Found& engine);

/// Throws UNSUPPORTED for a Podman that cannot export a volume.
void check_can_copy_volumes(const Engine::Found& engine);

}  // namespace sandbox::docker

#pragma once

#include <array>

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

/// Throws UNSUPPORTED, saying that `copies` need it, for a Podman before `oldest`.
void require_podman(std::array<int, 3> oldest, const Engine::Found& engine, std::string_view copies);

}  // namespace sandbox::docker

#pragma once

#include "core/backend/confinement.hpp"
#include "docker/engine.hpp"

// With `core/backend/confinement.hpp`, this decides all that a container may do.
namespace sandbox::docker {

/// What a sandbox gets from a snapshot, or from a container that it takes over.
struct Inheritance {
  std::string image;
  /// The container, if it has volumes, which a commit leaves out.
  std::string volumes_from;
};

bool uses_gvisor(const Settings& settings, const Json& engine_info);

/// What the engine can enforce of `wanted`. Each shortfall gets a warning.
Limits enforceable_limits(Limits wanted, const Settings& settings, const Json& engine_info,
                          std::vector<std::string>& warnings);

/// The body of `POST /containers/create`, for an experiment whose `sandbox` names the image and network.
Json container_request(const SandboxSpec& spec, const Settings& settings, const std::string& instance,
                       const Json& engine_info, const Inheritance& inheritance = {});

/// The volume that holds a read-only workspace.
std::string workspace_volume(const SandboxRef& ref);

/// For the container that fills that volume: like the sandbox, but offline, and able to write there.
Json loader_request(Json sandbox_request, const SandboxRef& ref, const std::string& instance);

/// Whose network a fencer joins. It reads the host's addresses, and sets the sandbox's packet filter.
enum class FencerPlace { host, sandbox };

/// For a container that runs `command` on behalf of the sandbox `ref`. `request` is one for a container
/// of the same experiment that has no network and no mounts.
Json fencer_request(Json request, const SandboxRef& ref, FencerPlace place,
                    const std::vector<std::string>& command, const Json& engine_info);

/// The body of `POST /libpod/networks/create`.
Json podman_network_request(const SandboxRef& ref, const std::string& name, const AddressRange& subnet,
                            const std::string& instance);

/// The body of `POST /networks/create`.
Json network_request(const SandboxRef& ref, const std::string& name, const AddressRange& subnet,
                     const std::string& instance);

}  // namespace sandbox::docker

#pragma once

#include "docker/engine.hpp"

// Everything that decides what a container may do is in this one file.
namespace sandbox::docker {

inline constexpr const char* kGuestPath = "/.sandbox-mcp/guest";
inline constexpr const char* kInstanceLabel = "sandbox-mcp.instance";
inline constexpr const char* kExperimentIdLabel = "sandbox-mcp.id";

/// What the engine can enforce of `wanted`. Each shortfall gets a warning.
Limits enforceable_limits(Limits wanted, const Json& engine_info, std::vector<std::string>& warnings);

/// The body of `POST /containers/create`, for an experiment whose `sandbox` names the image and network.
Json container_request(const SandboxSpec& spec, const Settings& settings, const std::string& instance,
                       const Json& engine_info);

/// The body of `POST /networks/create`.
Json network_request(const Experiment& experiment, const std::string& name, const AddressRange& subnet,
                     const std::string& instance);

}  // namespace sandbox::docker

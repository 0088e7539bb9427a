#pragma once

#include "docker/engine.hpp"

// The fence is a packet filter in a sandbox's own network, which keeps the mode `restricted` to public
// addresses. Each start of the container has a new network, and so needs a new fence. For a sandbox in any
// other mode, these do nothing.
namespace sandbox::docker {

/// Throws UNSUPPORTED if it is known already that no fence would hold. Warns if the sandbox could get past
/// it.
void check_fence(Engine& engine, const SandboxRef& ref, std::vector<std::string>& warnings);

/// Returns once the container's present start has its fence. If it had one, that takes one request.
void ensure_fence(Engine& engine, const SandboxRef& ref);

/// Removes the note of which start was fenced.
void forget_fence(const Settings& settings, const std::string& experiment_id);

}  // namespace sandbox::docker

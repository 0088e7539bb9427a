#pragma once

#include <span>

// The roles that fence a sandbox. Each runs in a container of its own, never in the sandbox.
namespace sandbox::guest {

/// Prints the addresses and the resolvers of the network that it runs in.
void describe_network();

/// Puts `rules`, as `guest/shared/fence.hpp` spells them, on all that leaves the network that it shares with
/// a sandbox. They replace any earlier ones in one step. Needs NET_ADMIN.
void raise_fence(std::span<char* const> rules);

}  // namespace sandbox::guest

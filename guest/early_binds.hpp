#pragma once

#include <span>
#include <vector>

namespace sandbox::guest {

/// Bubblewrap reads the whole table of mounts for each folder that it binds, which is a third of a start.
/// So this makes the binds, devices and tmpfs that directly follow its `--bind ROOT /` itself, in a new
/// namespace, and gives the words without them, and a null. After a failure it gives nothing, and this
/// process is of no further use.
std::vector<char*> bind_ahead_of(std::span<char* const> bubblewrap);

}  // namespace sandbox::guest

#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// For a sandbox in `downloads` mode that knows no registry: has a throwaway one, which holds nothing of the
/// user's, show which hosts the package managers of its image use. If that fails, it still knows none.
Task<> discover_registries(Actor& self, const Experiment& experiment);

/// For a build whose image lacks the toolchain: adds to `key` what a throwaway sandbox of its own image
/// shows.
Task<> discover_in_own_image(Actor& self, const Toolchain& toolchain, const std::string& key,
                             const Caller& caller);

}  // namespace sandbox::actors

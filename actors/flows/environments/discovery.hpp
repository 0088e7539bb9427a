#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// For a sandbox in `downloads` mode that knows no registry: has a throwaway one, which holds nothing of the
/// user's, show which hosts the package managers of its image use. If that fails, it still knows none.
Task<> discover_registries(Actor& self, const Experiment& experiment);

}  // namespace sandbox::actors

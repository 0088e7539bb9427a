#pragma once

#include "actors/framework/actor.hpp"
#include "core/model/network.hpp"

// Changing what a live sandbox may reach. Each change is in force on return: the guest knows of it, and
// connections that it no longer allows are closed.
//
// A `learned_key`, such as an image's id, names the hosts that package managers were seen to use. Forks,
// replays and starts from a snapshot take the key of their source. With no key, the image's id stands in.
namespace sandbox::actors {

/// Gives a sandbox that is being created the proxy in `downloads` mode, with `Access::offline`, whatever its
/// own mode. The experiment is stored, though its `sandbox` need not be yet.
Task<> begin_downloads(Actor& self, const Experiment& experiment, std::string learned_key);

/// With `learns`, each host that serves the sandbox becomes a registry for its key. That is only for a
/// package manager that has seen no file of the user's, under `Access::package_manager`.
Task<> set_download_access(Actor& self, const Experiment& experiment, Access access, bool learns = false);

/// Back to the experiment's own mode.
Task<> end_downloads(Actor& self, const Experiment& experiment);

/// Whether anything was learned for the key in the last week.
Task<bool> knows_registries(Actor& self, std::string learned_key);

/// Ties a stored experiment to the key without `begin_downloads`, as one from a cached environment needs.
Task<> use_registries(Actor& self, const Experiment& experiment, std::string learned_key);

}  // namespace sandbox::actors

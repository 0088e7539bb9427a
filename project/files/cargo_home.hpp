#pragma once

#include "core/model/host.hpp"

// The sources that Cargo has downloaded on this machine.
namespace sandbox::project {

/// The clones that have a commit which the lockfile names. Any other may be another project of the user's.
/// `git` pairs the folder of that name in Cargo's home with its place in a sandbox.
std::vector<LentFolder> lend_cloned_crates(const LentFolder& git, const std::string& lockfile);

/// Whether a sandbox with these folders has a package, as a lockfile describes it.
bool has_crate(const std::vector<LentFolder>& lent, const std::string& name, const std::string& version,
               const std::string& source);

}  // namespace sandbox::project

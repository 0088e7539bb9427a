#pragma once

#include <tl/expected.hpp>

#include "project/git/repository.hpp"

namespace sandbox::project {

/// Asks git itself, which runs no program that the repository names, and reaches no remote. A failure
/// completes a sentence that starts with "git".
tl::expected<RepositoryFacts, std::string> ask_git(const std::string& folder, const Environment& environment);

}  // namespace sandbox::project

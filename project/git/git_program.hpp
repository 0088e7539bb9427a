#pragma once

#include "project/git/repository.hpp"

namespace sandbox::project {

/// Asks git itself, which runs no program that the repository names, and reaches no remote. Throws a
/// `HelperError`, whose text completes a sentence that starts with "git".
RepositoryView ask_git(const std::string& folder, const Environment& environment);

}  // namespace sandbox::project

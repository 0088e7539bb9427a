#pragma once

#include "project/git/repository.hpp"

namespace sandbox::project {

enum class RuleKind { ignore, attributes };

/// The lines of `files`, which lie above the folder `prefix` of a repository, as a file in that folder would
/// have them.
std::string rules_within(const std::string& prefix, const std::vector<IgnoreFile>& files, RuleKind kind);

}  // namespace sandbox::project

#pragma once

#include <string>

namespace sandbox::environment {

/// Whether Node's or Python's packages must be installed again after this edit of a file. Other toolchains
/// check their manifests whenever they build.
bool changes_dependencies(const std::string& path, const std::string& before, const std::string& after);

/// Whether any edit of it could.
bool lists_dependencies(const std::string& path);

}  // namespace sandbox::environment

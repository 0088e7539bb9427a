#pragma once

#include <optional>
#include <string>

#include "core/model/settings.hpp"

namespace sandbox::project {

/// If the project is one package of a larger one, whose root has a workspace file or test settings that the
/// sandbox lacks: a notice that names that root, and the `workdir` to use with it.
std::optional<std::string> notice_of_enclosing_root(const Experiment& experiment, const Settings& settings);

}  // namespace sandbox::project

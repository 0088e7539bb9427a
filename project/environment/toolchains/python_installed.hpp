#pragma once

#include "project/environment/toolchains/python_project.hpp"

namespace sandbox::environment::python {

/// For a sandbox with no daemon: the name of an environment in the project that has all that it requires.
std::optional<std::string> find_installed(const Plan& plan, const Project& project, bool needs_pytest);

}  // namespace sandbox::environment::python

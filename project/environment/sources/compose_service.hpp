#pragma once

#include "core/model/service.hpp"
#include "project/environment/sources/compose_files.hpp"

namespace sandbox::environment {

/// Throws POLICY_VIOLATION for one that asks for something of the host's, and INVALID_ARGUMENT for one that
/// cannot run. Adds to `warnings`.
SideService read_compose_service(const std::string& name, const ComposeFiles& compose,
                                 const ProjectFiles& files, Strings& warnings);

}  // namespace sandbox::environment

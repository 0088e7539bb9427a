#pragma once

#include <string>
#include <vector>

#include "core/backend/guest.hpp"

namespace sandbox::project {

/// Makes each failure's `file` a path from the workspace's top. Runners give it from their own folder, or as
/// a bare name. One that fits no file, or several equally, stays as it is.
/// `top` is the workspace's absolute path, and `workdir` the run's folder within it.
void resolve_failure_paths(std::vector<TestFailure>& failures, const std::string& top,
                           const std::string& workdir, FileTree& tree);

}  // namespace sandbox::project

#pragma once

#include "project/environment/documents.hpp"

namespace sandbox::environment {

/// Debian's packages for the libraries that are known, as CMake, pkg-config or the linker names them.
Strings packages_of_libraries(const Strings& libraries);

}  // namespace sandbox::environment

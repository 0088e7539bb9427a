#pragma once

#include <string>
#include <string_view>

namespace sandbox::docker {

/// A tar archive of one file that anyone may read and run, at a relative path.
std::string archive_of(const char* path, std::string_view content);

}  // namespace sandbox::docker

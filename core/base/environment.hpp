#pragma once

#include <map>
#include <string>

namespace sandbox {

/// Variables, by name.
using Environment = std::map<std::string, std::string>;

}  // namespace sandbox

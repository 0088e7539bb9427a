#pragma once

#include "core/base/text.hpp"

namespace sandbox::host {

using Strings = std::vector<std::string>;

}  // namespace sandbox::host

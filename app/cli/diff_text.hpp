#pragma once

#include "core/model/contents.hpp"
#include "core/model/files.hpp"

namespace sandbox::app::cli {

/// On standard output, for a person: controls are escaped, and a binary is only named.
void print_for_reading(const Change& change, const Contents& contents);

}  // namespace sandbox::app::cli

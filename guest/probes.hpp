#pragma once

#include <string_view>

namespace sandbox::guest {

/// Tries one limit of the sandbox, going no further than `extent`, and prints what it saw as lines of
/// `name value`. It runs as any job does, so `doctor` needs nothing from the image.
void run_probe(std::string_view name, long extent);

}  // namespace sandbox::guest

#pragma once

#include <string>

// The shell functions of `scripts/`, to put before a step's own text.
namespace sandbox::environment {

std::string file_functions();
/// They need the above.
std::string feature_functions();
/// Installs curl, if the image lacks it.
std::string curl_installer();

}  // namespace sandbox::environment

#pragma once

#include <string>
#include <string_view>

// How the detected test commands configure a build in `build/`, with the project's own tests turned on. An
// environment's set-up runs the same, so that a test run finds nothing left to download.
namespace sandbox::test_report {

/// Takes the text of the top `CMakeLists.txt`.
std::string cmake_configure_command(std::string_view cmake_lists);

/// Takes the text of `meson.options` or `meson_options.txt`, which is empty if there is neither.
std::string meson_configure_command(std::string_view options);

}  // namespace sandbox::test_report

#pragma once

#include <span>

namespace sandbox::guest {

bool holds_capability(int capability);

/// Keeps these capabilities for the guest's own use: no program that it starts gets them, even as root.
/// Throws if it cannot, so that a sandbox never runs with more than its operator allowed.
void withhold_capabilities(std::span<char* const> names);

/// Gives up root's right to read and write whatever a file's mode says. No program that this process starts
/// gets it back.
void obey_file_modes();

}  // namespace sandbox::guest

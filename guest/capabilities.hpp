#pragma once

#include <span>

namespace sandbox::guest {

bool holds_capability(int capability);

/// Keeps these capabilities for the guest's own use: no program that it starts gets them, even as root.
/// Throws if it cannot, so that a sandbox never runs with more than its operator allowed.
void withhold_capabilities(std::span<char* const> names);

}  // namespace sandbox::guest

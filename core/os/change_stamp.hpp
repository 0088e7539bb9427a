#pragma once

#include <cstdint>
#include <string>

namespace sandbox::os {

/// A number that differs once the file, link or folder at `path` in `folder` has changed. Zero for one that
/// is gone, or that has changed so lately that the next change could get the same date.
std::uint64_t change_stamp(int folder, const std::string& path);

}  // namespace sandbox::os

#pragma once

#include <string>

#include "core/model/settings.hpp"

namespace sandbox {

struct ImageReference {
  std::string name;
  /// The digest if there is one, else the tag, else `latest`.
  std::string version;
};

/// Reads `name[:tag][@sha256:digest]`, or throws INVALID_IMAGE.
ImageReference parse_image(const std::string& image);

/// Throws INVALID_IMAGE unless the image is well-formed and on the allowlist.
void check_image(const std::string& image, const Settings& settings);

/// Whether the built-in allowlist is in force, and once had this image. Sandboxes that were made from it stay
/// usable, as do their copies.
bool is_retired_image(const std::string& image, const Settings& settings);

}  // namespace sandbox

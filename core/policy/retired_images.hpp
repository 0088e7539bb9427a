#pragma once

#include "core/policy/images.hpp"

namespace sandbox {

/// Whether the built-in allowlist is in force, and once had this image. Sandboxes that were made from it stay
/// usable, as do their copies.
inline bool is_retired_image(const std::string& image, const Settings& settings) {
  const auto name = parse_image(image).name;
  return (name == "openjdk" || name.ends_with("library/openjdk") || name == "docker.io/openjdk") &&
         settings.allowed_image_prefixes == Settings().allowed_image_prefixes;
}

}  // namespace sandbox

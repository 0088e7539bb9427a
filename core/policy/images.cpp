#include "core/policy/images.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

namespace sandbox {
namespace {

/// `node`, `library/node` and `docker.io/library/node` are one image.
std::string_view short_name(std::string_view name) {
  for (const std::string_view implied : {"docker.io/", "library/"}) {
    const auto rest = name.substr(std::min(name.size(), implied.size()));
    const auto first = rest.substr(0, rest.find('/'));
    // What follows must not read as another registry's host.
    if (name.starts_with(implied) && first.find('.') == std::string_view::npos && first != "localhost") {
      name = rest;
    }
  }
  return name;
}

bool is_under(std::string_view name, std::string_view prefix) {
  while (prefix.ends_with('/')) prefix.remove_suffix(1);
  return name == prefix || name.starts_with(std::string(prefix) + "/");
}

bool fits_template(const std::string& image, const std::string& form) {
  auto pattern = RE2::QuoteMeta(form);
  RE2::GlobalReplace(&pattern, R"(\\\{version\\\})", R"([\\w.-]+)");
  return RE2::FullMatch(image, pattern);
}

}  // namespace

ImageReference parse_image(const std::string& image) {
  static const RE2 reference(
      R"(((?:[a-zA-Z0-9][a-zA-Z0-9.-]*(?::\d+)?/)?[a-z0-9]+(?:(?:[._/]|__|-+)[a-z0-9]+)*))"
      R"((?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?)");
  std::string name;
  std::string tag;
  std::string digest;
  if (!RE2::FullMatch(image, reference, &name, &tag, &digest) || name.size() > 255) {
    const auto shown = abbreviate(image, 200);
    throw Error(
        ErrorCode::invalid_image,
        fmt::format("'{}' is not an image reference. Write name[:tag][@sha256:digest], with the name in "
                    "lower case, such as node:22-slim.",
                    shown),
        {{"image", shown}, {"reason", image.empty() ? "empty" : "malformed"}});
  }
  return {name, !digest.empty() ? digest : !tag.empty() ? tag : "latest"};
}

void check_image(const std::string& image, const Settings& settings) {
  const auto name = parse_image(image).name;
  const auto allows = [&](const std::string& prefix) {
    return is_under(name, prefix) || is_under(short_name(name), short_name(prefix));
  };
  if (settings.allow_any_image || std::ranges::any_of(settings.allowed_image_prefixes, allows)) return;
  for (const auto& [toolchain, form] : settings.toolchain_images) {
    if (fits_template(image, form)) return;
  }
  throw Error(
      ErrorCode::invalid_image,
      fmt::format("Image '{}' is not on the allowlist. Pick one under {}, or ask the user to "
                  "add it to SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES.",
                  image, abbreviate(join(settings.allowed_image_prefixes, ", "), 400)),
      {{"image", image}, {"allowed_prefixes", settings.allowed_image_prefixes}, {"reason", "not allowed"}});
}

bool is_retired_image(const std::string& image, const Settings& settings) {
  const auto name = parse_image(image).name;
  return (name == "openjdk" || name.ends_with("library/openjdk") || name == "docker.io/openjdk") &&
         settings.allowed_image_prefixes == Settings().allowed_image_prefixes;
}

}  // namespace sandbox

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

/// A clause that says why a model's API would reject this PNG, JPEG, GIF or WebP. Such an image stays in the
/// conversation, and fails every later request too.
std::optional<std::string> why_not_shown(std::string_view mime_type, std::string_view bytes);

}  // namespace sandbox

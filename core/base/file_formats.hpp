#pragma once

#include <optional>
#include <string_view>

namespace sandbox {

struct FileFormat {
  std::string_view mime_type;
  /// An image of a kind that models take.
  bool is_viewable = false;
};

/// Judges a file by its first bytes, never by its name. Nothing for what can be shown as text.
std::optional<FileFormat> binary_format_of(std::string_view start);

}  // namespace sandbox

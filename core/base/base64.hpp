#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

enum class Base64 { standard, url };

/// With padding, which the engine insists on in both alphabets.
std::string to_base64(std::string_view bytes, Base64 alphabet);

/// Reads the standard alphabet, with or without padding and line breaks.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace sandbox

#pragma once

#include <string>

#include "core/model/settings.hpp"

namespace sandbox::app {

/// Reads `NAME=value` lines as people write them: with comments, quotes, `export`, CRLF or a byte-order mark.
/// Nothing is expanded. Throws INVALID_ARGUMENT, naming the line but never showing it.
Environment parse_env_file(std::string_view text, const std::string& file_name);

Environment read_env_file(const std::string& path);

}  // namespace sandbox::app

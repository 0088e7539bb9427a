#pragma once

#include "protocol/http/exchange.hpp"

// A folder of artifacts, whose names a sandbox chose.
namespace sandbox::protocol::http {

/// As HTML or JSON, with only its regular files and folders. The paths are not escaped, and end in a slash.
/// At the top, `parent` is empty. Throws STORAGE_ERROR.
void send_listing(Exchange& exchange, Descriptor folder, const std::string& path, const std::string& parent);

/// Valid UTF-8, without the characters that hide or reorder their neighbours.
std::string visible_name(std::string_view name);

}  // namespace sandbox::protocol::http

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

// Manifests and settings files, each read into JSON. A byte-order mark and CRLF make no difference.
namespace sandbox::environment {

using Json = nlohmann::ordered_json;
using Strings = std::vector<std::string>;

/// A file that cannot be used. It never quotes the file, which may hold a password.
struct BadDocument : std::runtime_error {
  /// `line` is 0 if no one line is at fault. `fault` is a clause.
  BadDocument(const std::string& path, std::size_t line, const std::string& fault);
};

/// Without a byte-order mark, and with LF alone.
std::string plain_text(std::string_view bytes);

/// Views into `bytes`: each string, and each other character, but for blanks, comments and a byte-order mark.
std::vector<std::string_view> json_tokens(std::string_view bytes);

/// Comments and trailing commas are allowed.
Json parse_json(const std::string& path, std::string_view bytes);
Json parse_toml(const std::string& path, std::string_view bytes);
/// Every scalar is a string.
Json parse_yaml(const std::string& path, std::string_view bytes);
/// As Python reads it: by section, strings by key. An indented line continues its value.
Json parse_ini(std::string_view bytes);

// These take a JSON pointer, and give an empty value for what is missing or of another type.
const Json& value_at(const Json& document, const std::string& pointer);
std::string text_at(const Json& document, const std::string& pointer);
/// The strings of a list, or a lone string.
Strings texts_at(const Json& document, const std::string& pointer);
Strings keys_at(const Json& document, const std::string& pointer);

}  // namespace sandbox::environment

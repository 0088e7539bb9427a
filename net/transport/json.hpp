#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/base/error.hpp"

// Reads JSON that another program wrote, so that no surprise in it becomes an exception of the library.
namespace sandbox::net {

using Json = nlohmann::json;

/// Null unless `text` is JSON, and shallow enough to copy without exhausting the stack.
Json parse_json(std::string_view text);

/// A SANDBOX_BACKEND_ERROR that names a value's place and type, and not the value, which may be a secret.
struct UnexpectedValue : Error {
  UnexpectedValue(const std::string& pointer, const Json& value);

  /// Such as `an unexpected number at '/Id'`.
  std::string reason;
};

/// The value at a JSON pointer, or `fallback` if it is missing or null, as the engine leaves many.
/// Throws `UnexpectedValue` if it is of another type than `fallback`.
template <class T>
T field(const Json& json, const std::string& pointer, T fallback = {}) {
  const Json::json_pointer path(pointer);
  if (!json.contains(path) || json.at(path).is_null()) return fallback;
  const auto& value = json.at(path);
  // The library would convert these two without a word.
  if constexpr (std::is_same_v<T, Json>) {
    if (!fallback.is_null() && value.type() != fallback.type()) throw UnexpectedValue(pointer, value);
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    const bool fits = value.is_number_unsigned()
                          ? std::in_range<T>(value.get<std::uint64_t>())
                          : value.is_number_integer() && std::in_range<T>(value.get<std::int64_t>());
    if (!fits) throw UnexpectedValue(pointer, value);
  }
  try {
    return value.get<T>();
  } catch (const Json::exception&) {
    throw UnexpectedValue(pointer, value);
  }
}

inline std::string text_at(const Json& json, const std::string& pointer) {
  return field<std::string>(json, pointer);
}
inline Json list_at(const Json& json, const std::string& pointer) {
  return field(json, pointer, Json::array());
}

/// Empty for null. Bytes that are not UTF-8 are replaced.
inline std::string as_body(const Json& json) {
  return json.is_null() ? "" : json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace sandbox::net

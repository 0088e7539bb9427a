#pragma once

#include "net/transport/json.hpp"

namespace sandbox::kubernetes {

using net::field;
using net::Json;
using net::parse_json;
using net::UnexpectedValue;

using Strings = std::vector<std::string>;

inline std::string text_at(const Json& json, const char* pointer) {
  return field<std::string>(json, pointer);
}
inline Json list_at(const Json& json, const char* pointer) { return field(json, pointer, Json::array()); }

}  // namespace sandbox::kubernetes

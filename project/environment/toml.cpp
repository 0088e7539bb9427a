// Apart from the other formats, since this library is slow to compile.
#include <toml++/toml.h>

#include "project/environment/documents.hpp"

namespace sandbox::environment {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): the library bounds the depth.
Json json_of_toml(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    auto object = Json::object();
    for (const auto& [key, value] : *table) object[std::string(key.str())] = json_of_toml(value);
    return object;
  }
  if (const auto* array = node.as_array()) {
    auto list = Json::array();
    for (const auto& value : *array) list.push_back(json_of_toml(value));
    return list;
  }
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* number = node.as_integer()) return number->get();
  return node.value_or(std::string());
}

}  // namespace

Json parse_toml(const std::string& path, std::string_view bytes) try {
  return json_of_toml(toml::parse(plain_text(bytes)));
} catch (const toml::parse_error& error) {
  throw BadDocument(path, error.source().begin.line, "it is not TOML in UTF-8");
}

}  // namespace sandbox::environment

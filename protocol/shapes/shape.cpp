#include "protocol/shapes/shape.hpp"

#include <algorithm>

namespace sandbox::protocol {

Json type_schema(const char* type) { return {{"type", type}}; }

Json list_schema(Json items) { return {{"type", "array"}, {"items", std::move(items)}}; }

Json nullable_schema(Json schema) {
  schema["type"] = Json::array({schema.at("type"), "null"});
  return schema;
}

void add_property(Json& object_schema, const std::string& name, Json schema, bool is_required) {
  object_schema["properties"][name] = std::move(schema);
  if (is_required) object_schema["required"].push_back(name);
}

void add_properties(Json& object_schema, const Json& from) {
  const auto required = from.value("required", std::vector<std::string>());
  for (const auto& [name, schema] : from.at("properties").items()) {
    add_property(object_schema, name, schema, std::ranges::count(required, name) > 0);
  }
}

}  // namespace sandbox::protocol

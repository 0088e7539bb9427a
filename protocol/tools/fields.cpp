#include "protocol/tools/fields.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sandbox::protocol {

Signature::Signature(std::string owner, Strictness strictness)
    : owner_(std::move(owner)),
      strictness_(strictness),
      schema_{{"type", "object"}, {"properties", Json::object()}, {"required", Json::array()}} {
  if (strictness == Strictness::strict) schema_["additionalProperties"] = false;
}

void Signature::add(const Argument& argument, Json schema, const std::string& description, bool is_required) {
  const auto& rules = argument.rules;
  const bool is_list = schema.at("type") == "array";
  if (rules.min) schema[is_list ? "minItems" : "minimum"] = *rules.min;
  if (rules.max) schema[is_list ? "maxItems" : "maximum"] = *rules.max;
  if (!rules.choices.empty()) schema["enum"] = rules.choices;
  schema["description"] = description;
  schema_["properties"][argument.name] = std::move(schema);
  if (is_required) schema_["required"].push_back(argument.name);
}

void Signature::check(const std::string& path, const Json& object) const {
  if (!object.is_object()) {
    throw Argument{path.empty() ? "arguments" : path}.invalid("must be an object that maps names to values");
  }
  if (strictness_ == Strictness::lax) return;
  const auto& properties = schema_.at("properties");
  for (const auto& given : object.items()) {
    if (properties.contains(given.key())) continue;
    std::vector<std::string> names;
    for (const auto& known : properties.items()) names.push_back(known.key());
    throw Argument{member_path(path, abbreviate(given.key(), 80))}.invalid(fmt::format(
        "is not an argument of {}, which takes {}", owner_, names.empty() ? "none" : join(names, ", ")));
  }
  for (const auto& entry : schema_.at("required")) {
    const auto name = entry.get<std::string>();
    if (find(object, name) != nullptr) continue;
    auto description = properties.at(name).at("description").get<std::string>();
    description.pop_back();
    throw Argument{member_path(path, name)}.invalid("is required. " + description);
  }
}

const Json* Signature::find(const Json& object, const std::string& name) const {
  const auto found = object.find(name);
  if (found == object.end() || found->is_null()) return nullptr;
  // Models that must fill in every field send "" for a number, a list or a choice that they mean to leave
  // out.
  const bool is_blank = found->is_string() && found->get_ref<const std::string&>().empty();
  const auto& schema = schema_.at("properties").at(name);
  return is_blank && (schema.at("type") != "string" || schema.contains("enum")) ? nullptr : &*found;
}

std::string member_path(const std::string& path, const std::string& name) {
  return path.empty() ? name : path + "." + name;
}

}  // namespace sandbox::protocol

#include "protocol/tools/arguments.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
#include "core/base/text.hpp"
#include "protocol/mcp/incoming.hpp"

namespace sandbox::protocol {
namespace {

void check_range(const Argument& argument, std::int64_t amount, const char* verb, const char* unit) {
  const auto& rules = argument.rules;
  if (rules.min && amount < *rules.min) {
    throw argument.invalid(fmt::format("must {} at least {}{}", verb, *rules.min, unit));
  }
  if (rules.max && amount > *rules.max) {
    throw argument.invalid(fmt::format("must {} at most {}{}", verb, *rules.max, unit));
  }
}

}  // namespace

Json unquoted(const Json& json) {
  if (!json.is_string()) return json;
  Incoming text;
  text.append(json.get_ref<const std::string&>());
  return text.parse().value_or(json);
}

Error Argument::invalid(const std::string& problem) const { return bad_argument(name, problem); }

void read(const Argument& argument, const Json& json, std::string& value) {
  if (!json.is_string()) {
    throw argument.invalid(fmt::format("must be a string, but is of type {}", json.type_name()));
  }
  value = json.get<std::string>();
  if (std::ssize(value) > argument.rules.max_bytes) {
    throw argument.invalid(fmt::format("is too long: keep it within {} bytes", argument.rules.max_bytes));
  }
  if (!argument.rules.allow_nul && value.find('\0') != std::string::npos) {
    throw argument.invalid("holds a NUL character: remove it");
  }
}

void read(const Argument& argument, const Json& json, double& value) {
  const auto number = unquoted(json);
  if (!number.is_number()) throw argument.invalid("must be a number, such as 1.5");
  value = number.get<double>();
}

void read(const Argument& argument, const Json& json, std::int64_t& value) {
  const auto number = unquoted(json);
  if (!number.is_number() || std::trunc(number.get<double>()) != number.get<double>()) {
    throw argument.invalid("must be a whole number, such as 30");
  }
  // Far beyond every limit, and safe to compute with.
  constexpr double kHuge = 1e15;
  value = static_cast<std::int64_t>(std::clamp(number.get<double>(), -kHuge, kHuge));
  check_range(argument, value, "be", "");
}

void read(const Argument& argument, const Json& json, bool& value) {
  const auto truth = unquoted(json.is_string() ? Json(to_lower(json.get<std::string>())) : json);
  if (!truth.is_boolean()) throw argument.invalid("must be true or false");
  value = truth.get<bool>();
}

void read(const Argument& argument, const Json& json, std::vector<std::string>& values) {
  const auto list = unquoted(json);
  if (!list.is_array()) throw argument.invalid(R"(must be a list of strings, such as ["a", "b"])");
  check_range(argument, static_cast<std::int64_t>(list.size()), "have", " items");
  for (const auto& item : list) {
    const Argument element{fmt::format("{}[{}]", argument.name, values.size()), argument.rules};
    read(element, item, values.emplace_back());
  }
}

void read(const Argument& argument, const Json& json, std::map<std::string, std::string>& values) {
  const auto object = unquoted(json);
  if (!object.is_object()) {
    throw argument.invalid(R"(must be an object of strings, such as {"key": "value"})");
  }
  for (const auto& [key, item] : object.items()) {
    read({fmt::format("{}.{}", argument.name, abbreviate(key, 80)), argument.rules}, item, values[key]);
  }
}

void read(const Argument& argument, const Json& json, std::optional<OutputPattern>& value) {
  std::string expression;
  read(argument, json, expression);
  if (!expression.empty()) value.emplace(argument.name, expression);
}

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
    throw bad_argument(path.empty() ? "arguments" : path, "must be an object that maps names to values");
  }
  if (strictness_ == Strictness::lax) return;
  const auto& properties = schema_.at("properties");
  for (const auto& given : object.items()) {
    if (properties.contains(given.key())) continue;
    std::vector<std::string> names;
    for (const auto& known : properties.items()) names.push_back(known.key());
    throw bad_argument(member_path(path, abbreviate(given.key(), 80)),
                       fmt::format("is not an argument of {}, which takes {}", owner_,
                                   names.empty() ? "none" : join(names, ", ")));
  }
  for (const auto& entry : schema_.at("required")) {
    const auto name = entry.get<std::string>();
    if (find(object, name) != nullptr) continue;
    auto description = properties.at(name).at("description").get<std::string>();
    description.pop_back();
    throw bad_argument(member_path(path, name), "is required. " + description);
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

#include "protocol/tools/arguments.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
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

}  // namespace sandbox::protocol

#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/base/byte_size.hpp"
#include "project/results/output_search.hpp"
#include "protocol/shapes/shape.hpp"

// Reading a tool's arguments. Some clients send numbers, booleans and lists as strings, so those are taken
// too. Anything else that does not fit throws INVALID_ARGUMENT.
namespace sandbox::protocol {

struct Rules {
  /// For an integer, its value; for a list, its length.
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
  /// For a string, or each one in a list.
  std::int64_t max_bytes = kMiB;
  /// NUL would cut a path or a command short, but a file may hold it.
  bool allow_nul = false;
  /// Offered in the schema, and checked by policy.
  std::vector<std::string> choices;
};

struct Argument {
  std::string name;
  Rules rules;

  Error invalid(const std::string& problem) const;
};

/// What a string holds if that is JSON, else the value itself.
Json unquoted(const Json& json);

void read(const Argument& argument, const Json& json, std::string& value);
void read(const Argument& argument, const Json& json, std::int64_t& value);
void read(const Argument& argument, const Json& json, double& value);
void read(const Argument& argument, const Json& json, bool& value);
void read(const Argument& argument, const Json& json, std::vector<std::string>& values);
void read(const Argument& argument, const Json& json, std::map<std::string, std::string>& values);

void read(const Argument& argument, const Json& json, std::optional<OutputPattern>& value);

template <NamedEnum E>
void read(const Argument& argument, const Json& json, E& value) {
  std::string text;
  read(argument, json, text);
  const auto parsed = parse_name<E>(text);
  if (!parsed) throw argument.invalid("must be one of " + join(all_names<E>(), ", "));
  value = *parsed;
}

template <class T>
void read(const Argument& argument, const Json& json, std::optional<T>& value) {
  read(argument, json, value.emplace());
}

/// An optional argument is simply not required: some clients refuse a list of types in an input schema.
template <class T>
Json argument_schema() {
  if constexpr (requires(T value) { value.has_value(); }) {
    return argument_schema<typename T::value_type>();
  } else if constexpr (std::same_as<T, OutputPattern>) {
    return type_schema("string");
  } else if constexpr (NamedEnum<T>) {
    return {{"type", "string"}, {"enum", all_names<T>()}};
  } else if constexpr (std::same_as<T, std::map<std::string, std::string>>) {
    return {{"type", "object"}, {"additionalProperties", type_schema("string")}};
  } else {
    return plain<T>().schema;
  }
}

/// `lax` lets unknown and missing arguments pass, as mcp-sandboxd does.
enum class Strictness { strict, lax };

/// The part of a declaration that needs no types. `path` names the object within a call's arguments.
class Signature {
 public:
  Signature(std::string owner, Strictness strictness);

  void add(const Argument& argument, Json schema, const std::string& description, bool is_required);

  /// Refuses unknown and missing arguments: a misspelt limit must not pass unnoticed.
  void check(const std::string& path, const Json& object) const;

  /// Null if the argument was left out.
  const Json* find(const Json& object, const std::string& name) const;

  const Json& schema() const { return schema_; }

 private:
  std::string owner_;
  Strictness strictness_;
  Json schema_;
};

std::string member_path(const std::string& path, const std::string& name);

}  // namespace sandbox::protocol

#include "protocol/tools/tool.hpp"

#include <fmt/format.h>

#include "core/base64.hpp"
#include "core/text.hpp"

namespace sandbox::protocol {
namespace {

Json text_block(std::string text) { return {{"type", "text"}, {"text", std::move(text)}}; }

}  // namespace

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

Json tool_listing(const ToolInfo& info, const Json& input_schema, const Json& result_schema) {
  // Before 2026, structured content has to be an object.
  auto wrapper = type_schema("object");
  add_property(wrapper, "result", result_schema);
  const auto effect = info.effect;
  return {{"name", info.name},
          {"title", info.title},
          {"description", info.description},
          {"inputSchema", input_schema},
          {"outputSchema", result_schema.at("type") == "object" ? result_schema : wrapper},
          {"annotations",
           {{"title", info.title},
            {"readOnlyHint", effect == Effect::reads},
            {"destructiveHint", effect == Effect::ends || effect == Effect::applies},
            {"idempotentHint", effect != Effect::runs && effect != Effect::alters},
            {"openWorldHint", effect == Effect::runs}}}};
}

Json tool_result(const Result<ToolOutput>& output, const std::vector<std::string>& warnings) {
  auto content = Json::array();
  const auto add_warnings = [&] {
    for (const auto& warning : warnings) content.push_back(text_block("Warning: " + warning));
  };
  if (!output) {
    content.push_back(text_block(describe(output.error())));
    add_warnings();
    // No structured content: some clients would check it against the schema even on an error.
    return {{"content", std::move(content)}, {"isError", true}};
  }
  const auto& value = output->value;
  auto structured = value.is_object() ? value : Json{{"result", value}};
  for (const auto& warning : warnings) structured["warnings"].push_back(warning);
  content.push_back(text_block(value.is_string() ? value.get<std::string>()
                               : output->summary ? *output->summary + "\n" + dump(structured, 2)
                                                 : dump(structured)));
  if (const auto& image = output->image) {
    content.push_back({{"type", "image"},
                       {"data", to_base64(image->bytes, Base64::standard)},
                       {"mimeType", image->mime_type}});
  }
  if (value.is_string()) add_warnings();
  return {{"content", std::move(content)}, {"structuredContent", std::move(structured)}, {"isError", false}};
}

}  // namespace sandbox::protocol

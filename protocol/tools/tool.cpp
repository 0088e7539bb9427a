#include "protocol/tools/tool.hpp"

#include <fmt/format.h>

#include "core/base64.hpp"
#include "core/text.hpp"

namespace sandbox::protocol {
namespace {

Json text_block(std::string text) { return {{"type", "text"}, {"text", std::move(text)}}; }

}  // namespace

ToolSignature::ToolSignature(ToolInfo info)
    : info_(std::move(info)),
      input_schema_{{"type", "object"},
                    {"properties", Json::object()},
                    {"required", Json::array()},
                    {"additionalProperties", false}} {}

void ToolSignature::add(const Argument& argument, Json schema, const std::string& description,
                        bool is_required) {
  const auto& rules = argument.rules;
  const bool is_list = schema.at("type") == "array";
  if (rules.min) schema[is_list ? "minItems" : "minimum"] = *rules.min;
  if (rules.max) schema[is_list ? "maxItems" : "maximum"] = *rules.max;
  if (!rules.choices.empty()) schema["enum"] = rules.choices;
  schema["description"] = description;
  input_schema_["properties"][argument.name] = std::move(schema);
  if (is_required) input_schema_["required"].push_back(argument.name);
}

void ToolSignature::check(const Json& arguments) const {
  if (!arguments.is_object()) {
    throw Argument{"arguments"}.invalid("must be an object that maps names to values");
  }
  const auto& properties = input_schema_.at("properties");
  for (const auto& given : arguments.items()) {
    if (properties.contains(given.key())) continue;
    std::vector<std::string> names;
    for (const auto& known : properties.items()) names.push_back(known.key());
    throw Argument{abbreviate(given.key(), 80)}.invalid(fmt::format(
        "is not an argument of {}, which takes {}", info_.name, names.empty() ? "none" : join(names, ", ")));
  }
  for (const auto& entry : input_schema_.at("required")) {
    const auto name = entry.get<std::string>();
    if (find(arguments, name) != nullptr) continue;
    auto description = properties.at(name).at("description").get<std::string>();
    description.pop_back();
    throw Argument{name}.invalid("is required. " + description);
  }
}

const Json* ToolSignature::find(const Json& arguments, const std::string& name) const {
  const auto found = arguments.find(name);
  if (found == arguments.end() || found->is_null()) return nullptr;
  // Models that must fill in every field send "" for a number, a list or a choice that they mean to leave
  // out.
  const bool is_blank = found->is_string() && found->get_ref<const std::string&>().empty();
  const auto& schema = input_schema_.at("properties").at(name);
  return is_blank && (schema.at("type") != "string" || schema.contains("enum")) ? nullptr : &*found;
}

Json ToolSignature::listing(const Json& result_schema) const {
  // Before 2026, structured content has to be an object.
  auto wrapper = type_schema("object");
  add_property(wrapper, "result", result_schema);
  const auto effect = info_.effect;
  return {{"name", info_.name},
          {"title", info_.title},
          {"description", info_.description},
          {"inputSchema", input_schema_},
          {"outputSchema", result_schema.at("type") == "object" ? result_schema : wrapper},
          {"annotations",
           {{"title", info_.title},
            {"readOnlyHint", effect == Effect::reads},
            {"destructiveHint", effect == Effect::ends},
            {"idempotentHint", effect != Effect::runs},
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
  content.push_back(text_block(value.is_string() ? value.get<std::string>() : dump(structured)));
  if (const auto& image = output->image) {
    content.push_back({{"type", "image"},
                       {"data", to_base64(image->bytes, Base64::standard)},
                       {"mimeType", image->mime_type}});
  }
  if (value.is_string()) add_warnings();
  return {{"content", std::move(content)}, {"structuredContent", std::move(structured)}, {"isError", false}};
}

}  // namespace sandbox::protocol

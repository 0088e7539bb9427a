#include "protocol/tools/tool.hpp"

#include "core/base/base64.hpp"

namespace sandbox::protocol {
namespace {

Json text_block(std::string text) { return {{"type", "text"}, {"text", std::move(text)}}; }

}  // namespace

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
  // Several clients show a model only the structured content, if there is any.
  if (output->image) return {{"content", std::move(content)}, {"isError", false}};
  return {{"content", std::move(content)}, {"structuredContent", std::move(structured)}, {"isError", false}};
}

}  // namespace sandbox::protocol

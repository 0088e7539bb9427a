#include "net/transport/json.hpp"

#include <fmt/format.h>

namespace sandbox::net {
namespace {

bool is_shallow(std::string_view text) {
  // The engine's deepest answers have under ten levels.
  constexpr int kMaxDepth = 64;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= kMaxDepth; ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (letter == '\\') ++at;
    if (!in_string && (letter == '[' || letter == '{')) ++depth;
    if (!in_string && (letter == ']' || letter == '}')) --depth;
  }
  return depth <= kMaxDepth;
}

}  // namespace

Json parse_json(std::string_view text) {
  if (!is_shallow(text)) return nullptr;
  auto json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) return nullptr;
  return json;
}

UnexpectedValue::UnexpectedValue(const std::string& pointer, const Json& value)
    : Error(ErrorCode::sandbox_backend_error, ""),
      reason(fmt::format("an unexpected {} at '{}'", value.type_name(), pointer)) {
  message = fmt::format("The engine's answer has {}. Use an engine that speaks Docker's or Kubernetes's API.",
                        reason);
  details = {{"reason", reason}};
}

}  // namespace sandbox::net

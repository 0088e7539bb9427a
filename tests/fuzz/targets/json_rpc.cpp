// The input is one message from a client.
#include "core/base/text.hpp"
#include "protocol/mcp/incoming.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

using protocol::Incoming;
using protocol::Json;
using protocol::RpcError;

Incoming receive(const Chunks& chunks) {
  Incoming incoming;
  for (const auto chunk : chunks) incoming.append(chunk);
  return incoming;
}

/// All that can be seen of it.
std::string describe(const Incoming& incoming) {
  const auto message = incoming.parse();
  return (message ? message->dump() : message.error().message) + incoming.salvaged_id().dump() +
         std::to_string(incoming.size()) + (incoming.is_blank() ? " blank" : "");
}

/// The library alone would stop reading at a NUL.
bool is_json(std::string_view text) {
  return text.find('\0') == std::string_view::npos && Json::accept(text);
}

int depth_of(const Json& value) {
  if (!value.is_structured()) return 0;
  int deepest = 0;
  for (const auto& item : value) deepest = std::max(deepest, depth_of(item));
  return deepest + 1;
}

void check_refusal(std::string_view input, const RpcError& error) {
  require(is_utf8(error.message) && error.message.size() <= 800, "a refusal is short, valid UTF-8");
  const auto openings = std::ranges::count(input, '[') + std::ranges::count(input, '{');
  const bool is_small = openings <= Incoming::kMaxDepth && std::ssize(input) <= Incoming::kMaxValues;
  require(!is_small || error.code == RpcError::kParseError, "no limit stops a small message");
  require(error.code != RpcError::kParseError || !is_json(input), "JSON is no parse error");
}

void check_id(std::string_view input, const Json& message) {
  if (!message.contains("id")) return;
  const auto& id = message.at("id");
  if (!id.is_string() && !id.is_number_integer()) return;
  // A key that is spelled with escapes is not looked for.
  if (input.find("\\u006") == std::string_view::npos) {
    const auto salvaged = receive({input}).salvaged_id();
    require(salvaged.is_null() || salvaged == id, "a salvaged id is never that of another request");
  }
  auto broken = message.dump();
  broken.back() = ',';
  require(id.dump().size() > 200 || receive({broken}).salvaged_id() == id,
          "the id is salvaged from a message that breaks off after it");
}

void check(std::string_view input) {
  const auto whole = receive({input});
  require(describe(whole) == describe(receive(chunks_of(input))), "the cuts make no difference");
  const auto message = whole.parse();
  if (!message) return check_refusal(input, message.error());
  require(is_json(input) && !whole.is_blank(), "only JSON is taken");
  require(depth_of(*message) <= Incoming::kMaxDepth, "nesting is bounded");
  const auto again = receive({message->dump()}).parse();
  require(again && *again == *message, "a message survives a round trip");
  check_id(input, *message);
}

const Target target("json_rpc", check);

}  // namespace
}  // namespace sandbox::fuzz

#include "protocol/mcp/incoming.hpp"

#include <fmt/format.h>

namespace sandbox::protocol {

void Incoming::append(std::string_view bytes) {
  size_ += std::ssize(bytes);
  if (size_ <= kMaxBytes) text_ += bytes;
  for (const auto* next = bytes.begin(); next != bytes.end(); ++next) {
    // Most bytes are in the texts of arguments, where only these two matter.
    if (in_string_ && !escaped_ && depth_ != 1) {
      next = std::find_if(next, bytes.end(), [](char byte) { return byte == '"' || byte == '\\'; });
      if (next == bytes.end()) return;
    }
    scan(*next);
  }
}

void Incoming::scan(char byte) {
  constexpr std::size_t kMaxIdMember = 256;
  if (depth_ == 1 && !in_string_ && (byte == ',' || byte == '}')) {
    // A number that was cut short would be another request's id.
    if (trim(member_).starts_with(R"("id")")) id_member_ = member_.size() < kMaxIdMember ? member_ : "";
    member_.clear();
  } else if (depth_ == 1 && member_.size() < kMaxIdMember) {
    member_ += byte;
  }

  if (in_string_) {
    in_string_ = escaped_ || byte != '"';
    escaped_ = !escaped_ && byte == '\\';
    return;
  }
  in_string_ = byte == '"';
  if (byte == '{' || byte == '[') deepest_ = std::max(deepest_, ++depth_);
  if (byte == '}' || byte == ']') --depth_;
  if (byte == ',') ++values_;
}

bool Incoming::is_blank() const { return size_ <= kMaxBytes && trim(text_).empty(); }

tl::expected<Json, RpcError> Incoming::parse() const {
  const auto refuse = [](int code, std::string message) {
    return tl::unexpected<RpcError>({code, std::move(message)});
  };
  if (size_ > kMaxBytes) {
    return refuse(RpcError::kInvalidRequest,
                  fmt::format("The message is larger than {}. Send large content in parts.",
                              format_byte_size(kMaxBytes)));
  }
  if (deepest_ > kMaxDepth || values_ > kMaxValues) {
    return refuse(RpcError::kInvalidRequest,
                  fmt::format("A message may nest {} levels deep and hold {} values. Send less at once.",
                              kMaxDepth, kMaxValues));
  }
  // The library would stop reading there, and drop the rest without a word.
  if (text_.find('\0') != std::string::npos) {
    return refuse(RpcError::kParseError,
                  "The message is not JSON: it holds a NUL byte. Send one JSON-RPC message per line or POST, "
                  "in UTF-8.");
  }
  try {
    return Json::parse(text_);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    return refuse(
        RpcError::kParseError,
        fmt::format("The message is not JSON: {}. Send one JSON-RPC message per line or POST, in UTF-8.",
                    abbreviate(trim(reason.substr(reason.find(']') + 1)), 200)));
  }
}

Json Incoming::salvaged_id() const {
  const auto object = Json::parse("{" + id_member_ + "}", nullptr, false);
  return object.contains("id") ? object.at("id") : Json();
}

}  // namespace sandbox::protocol

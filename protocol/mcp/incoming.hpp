#pragma once

#include "core/base/byte_size.hpp"
#include "protocol/json.hpp"

namespace sandbox::protocol {

/// A JSON-RPC error.
struct RpcError {
  static constexpr int kParseError = -32700;
  static constexpr int kInvalidRequest = -32600;
  static constexpr int kMethodNotFound = -32601;
  static constexpr int kInvalidParams = -32602;
  static constexpr int kInternalError = -32603;
  static constexpr int kResourceNotFound = -32002;
  static constexpr int kHeaderMismatch = -32020;
  static constexpr int kUnsupportedVersion = -32022;

  int code = kInternalError;
  std::string message;
  std::optional<Json> data;
};

/// One message as its bytes arrive. Limits are checked on the way, in flat memory, since deep nesting would
/// overflow the JSON library's stack and a huge object would take it quadratic time.
class Incoming {
 public:
  static constexpr std::int64_t kMaxBytes = 16 * kMiB;
  static constexpr int kMaxDepth = 64;
  static constexpr int kMaxValues = 10'000;

  void append(std::string_view bytes);

  bool is_blank() const;
  std::int64_t size() const { return size_; }
  tl::expected<Json, RpcError> parse() const;

  /// The top-level `id`, even of a message that cannot be parsed, so that its sender need not wait in vain.
  Json salvaged_id() const;

 private:
  void scan(char byte);

  std::string text_;
  std::int64_t size_ = 0;
  std::int64_t depth_ = 0;
  std::int64_t deepest_ = 0;
  std::int64_t values_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  /// The start of the top-level member being read, and the one that was `id`.
  std::string member_;
  std::string id_member_;
};

}  // namespace sandbox::protocol

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sandbox::net {

struct TlsHello {
  enum class State { incomplete, malformed, whole };
  State state = State::incomplete;
  /// In lower case.
  std::optional<std::string> server_name;
};

/// Whether a TLS record can begin so.
inline bool begins_tls(char first_byte) { return first_byte >= 20 && first_byte <= 24; }

/// Reads the first bytes that a TLS client has sent.
TlsHello read_tls_hello(std::string_view bytes);

}  // namespace sandbox::net

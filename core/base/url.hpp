#pragma once

#include <string>
#include <string_view>

namespace sandbox {

/// The parts of `[scheme://]authority[rest]`, each as it was written.
struct Url {
  std::string scheme;
  std::string authority;
  /// Both are empty unless the authority is `host[:port]`. An IPv6 address is without its brackets.
  std::string host;
  std::string port;
  /// The path and what follows it. It is not checked, since real clients send what RFC 3986 forbids.
  std::string rest;
};

Url parse_url(std::string_view text);

/// Safe as one segment of a URL's path, or as a value in its query. The signs in `kept` stay.
std::string url_encode(std::string_view text, std::string_view kept = "");

/// A `%` that begins no escape stays.
std::string url_decode(std::string_view text);

}  // namespace sandbox

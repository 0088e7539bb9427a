#include "core/base/url.hpp"

#include <algorithm>

#include <boost/url/authority_view.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace sandbox {

namespace urls = boost::urls;

Url parse_url(std::string_view text) {
  Url url;
  if (const auto end = text.find("://"); end > 0 && end < text.find('/')) {
    url.scheme = text.substr(0, end);
    text.remove_prefix(end + 3);
  }
  url.authority = text.substr(0, text.find_first_of("/?#"));
  url.rest = text.substr(url.authority.size());

  // Boost refuses a name that begins like an address, such as 10.0.0.1.nip.io, so a name gets a letter first.
  const std::string lead = url.authority.starts_with('[') ? "" : "x";
  const auto padded = lead + url.authority;
  const auto parts = urls::parse_authority(padded);
  if (!parts || parts->has_userinfo() || padded.ends_with(':') || parts->port().size() > 5) return url;
  const auto host = std::string(parts->encoded_host_address()).substr(lead.size());
  // Of the names that RFC 3986 allows, only these mean anything to a resolver.
  if (parts->host_type() == urls::host_type::ipv6 ||
      (!lead.empty() && !host.empty() && std::ranges::all_of(host, urls::unreserved_chars - '~'))) {
    url.host = host;
    url.port = parts->port();
  }
  return url;
}

std::string url_encode(std::string_view text, std::string_view kept) {
  return urls::encode(text, urls::unreserved_chars + urls::grammar::lut_chars(std::string(kept).c_str()));
}

std::string url_decode(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto piece = text.substr(0, text.find('%', 1));
    const auto escaped = urls::make_pct_string_view(piece);
    plain += escaped ? escaped->decode() : std::string(piece);
    text.remove_prefix(piece.size());
  }
  return plain;
}

}  // namespace sandbox

#include "core/policy/upstream_proxy.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/policy/addresses.hpp"
#include "core/policy/hosts.hpp"

namespace sandbox {
namespace {

/// Its name and its value. Lower case wins, as it does for curl.
std::pair<std::string, std::string> first_set(const Environment& environment,
                                              const std::vector<std::string>& names) {
  for (const auto& name : names) {
    for (const auto& spelling : {name, to_upper(name)}) {
      const auto found = environment.find(spelling);
      if (found != environment.end() && !trim(found->second).empty()) {
        return {spelling, std::string(trim(found->second))};
      }
    }
  }
  return {};
}

bool exempts(std::string_view item, const Destination& destination) {
  if (item == "*") return true;
  const auto address = parse_ip(destination.bare_host());
  if (address && (is_in_range(*address, std::string(item)) || address == parse_ip(std::string(item))))
    return true;
  item.remove_prefix(std::min(item.find_first_not_of("*."), item.size()));
  const auto place = parse_destination(item, destination.port);
  return place && place->port == destination.port &&
         (place->host == destination.host || (!address && destination.host.ends_with("." + place->host)));
}

std::string without_escapes(const std::string& text) {
  static const RE2 escape("%([0-9A-Fa-f]{2})");
  std::string plain;
  for (re2::StringPiece rest(text); !rest.empty();) {
    if (unsigned byte = 0; RE2::Consume(&rest, escape, RE2::Hex(&byte))) {
      plain += static_cast<char>(byte);
    } else {
      plain += rest[0];
      rest.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace

std::optional<UpstreamProxy> upstream_proxy_for(const Destination& destination, bool is_plain_http,
                                                const Environment& environment) {
  const auto [name, url] =
      first_set(environment, {is_plain_http ? "http_proxy" : "https_proxy", "all_proxy"});
  auto exempt = first_set(environment, {"no_proxy"}).second;
  std::ranges::replace(exempt, ' ', ',');
  if (url.empty() ||
      std::ranges::any_of(split(exempt, ','), [&](auto item) { return exempts(item, destination); })) {
    return std::nullopt;
  }
  static const RE2 form("(?:(?i:http)://)?(?:([^/]*)@)?([^@/]+)/?");
  std::string login;
  std::string authority;
  const auto place =
      RE2::FullMatch(url, form, &login, &authority) ? parse_destination(authority, 80) : std::nullopt;
  // Its value is not quoted, since it may hold a password.
  if (!place)
    throw Error(ErrorCode::unsupported, "the server's " + name + " must be http://[user:password@]host:port");
  if (login.empty()) return UpstreamProxy{*place};
  if (login.find(':') == std::string::npos) login += ':';
  return UpstreamProxy{
      *place, "Proxy-Authorization: Basic " + to_base64(without_escapes(login), Base64::standard) + "\r\n"};
}

}  // namespace sandbox

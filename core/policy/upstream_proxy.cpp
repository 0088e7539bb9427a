#include "core/policy/upstream_proxy.hpp"

#include <algorithm>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"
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

}  // namespace

std::optional<UpstreamProxy> upstream_proxy_for(const Destination& destination, bool is_plain_http,
                                                const Environment& environment) {
  auto [name, text] = first_set(environment, {is_plain_http ? "http_proxy" : "https_proxy", "all_proxy"});
  auto exempt = first_set(environment, {"no_proxy"}).second;
  std::ranges::replace(exempt, ' ', ',');
  if (text.empty() ||
      std::ranges::any_of(split(exempt, ','), [&](auto item) { return exempts(item, destination); })) {
    return std::nullopt;
  }
  constexpr std::string_view kScheme = "http://";
  if (to_lower(text).starts_with(kScheme)) text.erase(0, kScheme.size());
  // People write any character but a slash in a password, so the login is not parsed with the rest.
  const auto at = text.substr(0, text.find('/')).rfind('@');
  auto login = at == std::string::npos ? "" : text.substr(0, at);
  const auto url = parse_url(text.substr(at + 1));
  const auto place = parse_destination(url.authority, 80);
  // Its value is not quoted, since it may hold a password.
  if (!place || !url.scheme.empty() || (!url.rest.empty() && url.rest != "/"))
    throw Error(ErrorCode::unsupported, "the server's " + name + " must be http://[user:password@]host:port");
  if (login.empty()) return UpstreamProxy{*place};
  if (login.find(':') == std::string::npos) login += ':';
  return UpstreamProxy{
      *place, "Proxy-Authorization: Basic " + to_base64(url_decode(login), Base64::standard) + "\r\n"};
}

}  // namespace sandbox

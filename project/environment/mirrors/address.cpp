#include "project/environment/mirrors/address.hpp"

#include <re2/re2.h>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "core/policy/hosts.hpp"

namespace sandbox::environment {

bool RegistryAddress::covers(const RegistryAddress& other) const {
  return registry.place.text() == other.registry.place.text() &&
         other.registry.path.starts_with(registry.path);
}

std::optional<RegistryAddress> parse_registry_address(std::string_view text) {
  // A host after an @ in the path means that a slash in the password ended the authority early.
  static const RE2 unfit_path(R"([\x00-\x1f\x7f?#{}\\]|@[^/]*[.:]|@localhost)", RE2::Latin1);
  const auto parts = parse_url(trim(text));
  const auto scheme = to_lower(parts.scheme);
  if ((scheme != "http" && scheme != "https") || RE2::PartialMatch(parts.rest, unfit_path)) return {};
  const auto at = parts.authority.rfind('@');
  const bool has_login = at != std::string::npos;
  const auto host = parts.authority.substr(has_login ? at + 1 : 0);
  const auto place = parse_destination(host, scheme == "https" ? 443 : 80);
  if (!place) return {};
  // Escapes that are there already stay as they are.
  std::vector<std::string> pieces;
  for (const auto piece : split(parts.rest, '%')) pieces.push_back(url_encode(piece, "/@:+="));
  const auto path = join(pieces, "%");
  return RegistryAddress{{.place = *place,
                          .uses_tls = scheme == "https",
                          .path = path.ends_with('/') ? path : path + "/",
                          .authorization = has_login ? url_login(parts.authority.substr(0, at)) : ""},
                         scheme + "://" + to_lower(host) + path};
}

std::string basic_login(const std::string& user, const std::string& password) {
  if (user.empty() && password.empty()) return "";
  return "Basic " + to_base64(user + ":" + password, Base64::standard);
}

std::string bearer_login(const std::string& token) { return token.empty() ? "" : "Bearer " + token; }

std::string url_login(std::string_view login) {
  const auto colon = login.find(':');
  return basic_login(url_decode(login.substr(0, colon)),
                     colon == std::string_view::npos ? "" : url_decode(login.substr(colon + 1)));
}

}  // namespace sandbox::environment

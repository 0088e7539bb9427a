#include "core/policy/downloads.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "core/policy/hosts.hpp"

namespace sandbox {
namespace {

std::string_view without_query(std::string_view target) { return target.substr(0, target.find('?')); }

bool is_in_bounds(const std::string& entry, const Settings& settings) {
  return settings.allowed_hosts.empty() || covers_entry(settings.allowed_hosts, entry);
}

bool may_download(const NetworkRules& rules, const Settings& settings) {
  return rules.mode == NetworkMode::downloads && is_permitted(rules.mode, settings) &&
         rules.access != Access::offline;
}

}  // namespace

bool is_permitted(NetworkMode mode, const Settings& settings) {
  return std::ranges::count(settings.allowed_network_modes, mode) > 0;
}

std::optional<Resource> parse_resource(std::string_view url, const std::optional<Resource>& base) {
  static const RE2 has_scheme("^[A-Za-z][A-Za-z0-9+.-]*:", RE2::Latin1);
  // Escapes only what no request line can hold, since a signed URL must stay as it is.
  std::string text;
  for (const char byte : url.substr(0, url.find('#'))) {
    text += byte > ' ' && byte <= '~' ? std::string(1, byte) : url_encode({&byte, 1});
  }
  if (base && !RE2::PartialMatch(text, has_scheme)) {
    const auto path = without_query(base->target);
    const auto kept = text.starts_with('/') ? 0 : text.starts_with('?') ? path.size() : path.rfind('/') + 1;
    text.insert(0, text.starts_with("//") ? (base->uses_tls ? "https:" : "http:")
                                          : base->origin() + std::string(path.substr(0, kept)));
  }
  const auto parts = parse_url(text);
  const auto scheme = to_lower(parts.scheme);
  const auto place = parse_destination(parts.authority, scheme == "https" ? 443 : 80);
  if (!place || (scheme != "https" && scheme != "http")) return std::nullopt;
  return Resource{*place, scheme == "https", parts.rest.starts_with('/') ? parts.rest : "/" + parts.rest};
}

std::vector<std::string> listed_hosts(const NetworkRules& rules, const Settings& settings) {
  const bool downloads = may_download(rules, settings);
  std::vector<std::string> hosts;
  if ((downloads || rules.mode == NetworkMode::allowlist) && is_permitted(NetworkMode::allowlist, settings)) {
    hosts = rules.allowed_hosts;
  }
  if (downloads) {
    for (const auto& registry : rules.registries) hosts.push_back(registry.place.entry());
    append(hosts, rules.learned_hosts);
    append(hosts, settings.allowed_hosts);
  }
  std::ranges::sort(hosts);
  hosts.erase(std::ranges::unique(hosts).begin(), hosts.end());
  std::erase_if(hosts, [&](const auto& entry) { return !is_in_bounds(entry, settings); });
  return hosts;
}

bool reaches_any_host(const NetworkRules& rules, const Settings& settings) {
  if (rules.mode == NetworkMode::restricted) return is_permitted(rules.mode, settings);
  return may_download(rules, settings) && settings.allowed_hosts.empty() &&
         (rules.access == Access::package_manager ||
          (rules.access == Access::open && !rules.has_private_files));
}

std::optional<std::string> why_unreachable(const Destination& place, const NetworkRules& rules,
                                           const Settings& settings) {
  if (reaches_any_host(rules, settings) || allows(listed_hosts(rules, settings), place)) return std::nullopt;
  if (rules.mode == NetworkMode::allowlist) return kNotListed;
  if (!may_download(rules, settings)) return "the sandbox has no network at present";
  return is_in_bounds(place.text(), settings) ? kNoRegistry : kOutOfBounds;
}

std::optional<std::string> why_not_redirected(const Resource& from, const Resource& to,
                                              const Settings& settings) {
  if (from.uses_tls && !to.uses_tls) return "a redirect led there from https to plain http";
  if (!is_in_bounds(to.place.text(), settings)) return kOutOfBounds;
  return std::nullopt;
}

bool is_users_registry(const Destination& place, const NetworkRules& rules) {
  return std::ranges::count(rules.registries, place, &PackageRegistry::place) > 0;
}

bool is_git_fetch(std::string_view method, std::string_view target) {
  return method == "POST" && target.ends_with("/git-upload-pack") &&
         target.find_first_of("?#;") == std::string_view::npos;
}

std::optional<std::string> why_no_download(std::string_view method, std::string_view target, bool has_body) {
  const bool only_reads = method == "GET" || method == "HEAD";
  if (is_git_fetch(method, target) || (only_reads && !has_body)) return std::nullopt;
  return fmt::format("the downloads mode passes only GET and HEAD with no body, and this was a {}{}",
                     printable(abbreviate(method, 20)), only_reads ? " with one" : "");
}

bool is_download_header(std::string_view name) {
  constexpr std::array kPassed{
      "accept",        "accept-encoding", "cache-control", "git-protocol", "if-modified-since",
      "if-none-match", "if-range",        "pragma",        "range",        "user-agent"};
  return std::ranges::count(kPassed, to_lower(name)) > 0;
}

std::optional<std::string> why_not_relayed(std::string_view target, const NetworkRules& rules) {
  static const RE2 go_module(R"((?is)./@v/|./@latest|/lookup/.*@)", RE2::Latin1);
  if (rules.access == Access::package_manager ||
      !RE2::PartialMatch(url_decode(without_query(target)), go_module)) {
    return std::nullopt;
  }
  return "a Go module proxy visits any host on request, so new modules come only while an environment is "
         "built, or in allowlist mode";
}

bool is_immutable(std::string_view target) {
  static const RE2 versioned(
      // npm, Python, RubyGems, Cargo and Debian.
      R"(.*/[^/]+[-_]v?\d+\.\d[^/]*\.(tgz|whl|whl\.metadata|tar\.gz|gem|gemspec\.rz|crate)|.*/[^/]+_\d[^/]*\.deb|)"
      R"(.*/\d+\.\d+\.\d[^/]*/download|)"
      // Maven.
      R"(.*/\d[^/]*/[^/]+-\d[^/]*\.(jar|pom|aar|module)(\.sha1)?|)"
      // Go.
      R"(.*/@v/v\d+\.\d+\.\d[^/]*\.(zip|mod|info))",
      RE2::Latin1);
  static const RE2 moving(R"([?]|SNAPSHOT|nightly|[-_./]latest\b|/refs/heads/|/archive/)", RE2::Latin1);
  const auto path = url_decode(target);
  return RE2::FullMatch(path, versioned) && !RE2::PartialMatch(path, moving);
}

std::string authorization_for(const Resource& resource, const std::vector<PackageRegistry>& registries) {
  // A server could take the first few for another path. The others answer with a login.
  static const RE2 unsafe(R"((?i)/\.\.|/\./|;|\\|/-/+npm/+v1/+tokens|/api/+npm/+([^/]+/+)?auth(/+[^-/]|/*$))",
                          RE2::Latin1);
  const auto path = url_decode(without_query(resource.target)) + "/";
  if (RE2::PartialMatch(path, unsafe)) return "";
  std::string chosen;
  std::pair<bool, std::ptrdiff_t> best{false, 0};
  for (const auto& registry : registries) {
    if (registry.place != resource.place || registry.uses_tls != resource.uses_tls ||
        registry.authorization.empty())
      continue;
    const auto prefix = url_decode(registry.path);
    const std::pair fit{path.starts_with(prefix), std::ranges::mismatch(path, prefix).in1 - path.begin()};
    // Indexes often link to files in another folder.
    if (fit <= best || (!fit.first && !is_immutable(without_query(resource.target)))) continue;
    best = fit;
    chosen = registry.authorization;
  }
  return chosen;
}

}  // namespace sandbox

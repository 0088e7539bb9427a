#pragma once

#include "core/model/network.hpp"
#include "core/model/settings.hpp"

// What the proxy lets a sandbox reach, and fetch in `downloads` mode. Each `why_` gives a clause if it
// refuses.
namespace sandbox {

struct Resource {
  Destination place;
  bool uses_tls = true;
  /// The path and the query.
  std::string target = "/";

  /// As a `Host` header has it.
  std::string authority() const { return place.port == (uses_tls ? 443 : 80) ? place.host : place.text(); }
  std::string origin() const { return (uses_tls ? "https://" : "http://") + authority(); }
  std::string url() const { return origin() + target; }
};

bool is_permitted(NetworkMode mode, const Settings& settings);

/// Reads an http or https URL. With a `base`, it may be relative.
std::optional<Resource> parse_resource(std::string_view url, const std::optional<Resource>& base = {});

/// Entries as in `allowed_hosts`: all that the sandbox may reach by name in its mode.
std::vector<std::string> listed_hosts(const NetworkRules& rules, const Settings& settings);
/// Whether it may reach any public host besides.
bool reaches_any_host(const NetworkRules& rules, const Settings& settings);
std::optional<std::string> why_unreachable(const Destination& place, const NetworkRules& rules,
                                           const Settings& settings);
std::optional<std::string> why_not_redirected(const Resource& from, const Resource& to,
                                              const Settings& settings);

/// Whether the user's own settings name it, so that it may have a private address.
bool is_users_registry(const Destination& place, const NetworkRules& rules);

bool is_git_fetch(std::string_view method, std::string_view target);
/// Of a request that could send something.
std::optional<std::string> why_no_download(std::string_view method, std::string_view target, bool has_body);
/// Whether a request's header of this name goes on.
bool is_download_header(std::string_view name);

/// Refuses what Go's module proxy would take, since that visits whichever host the path names.
std::optional<std::string> why_not_relayed(std::string_view target, const NetworkRules& rules);
/// Whether it names one version's file of a package, which never changes.
bool is_immutable(std::string_view target);

/// The value of the `Authorization` header to add. May be empty.
std::string authorization_for(const Resource& resource, const std::vector<PackageRegistry>& registries);

}  // namespace sandbox

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/names.hpp"

// What passes between a sandbox in `allowlist` or `downloads` mode and the world.
namespace sandbox {

struct Destination {
  /// In lower case. An IPv6 address has its brackets.
  std::string host;
  std::uint16_t port = 0;

  std::string text() const { return host + ":" + std::to_string(port); }
  bool has_usual_port() const { return port == 80 || port == 443; }
  /// As `allowed_hosts` would name it.
  std::string entry() const { return has_usual_port() ? host : text(); }
  /// As a resolver takes it.
  std::string bare_host() const { return host.starts_with('[') ? host.substr(1, host.size() - 2) : host; }
};

/// A package registry that the user's own settings name.
struct PackageRegistry {
  Destination place;
  bool uses_tls = true;
  /// Of the URL that was configured, with a slash at each end.
  std::string path = "/";
  /// The value of the `Authorization` header that the server adds. May be empty.
  std::string authorization;
};

/// What a sandbox in `downloads` mode may fetch. It can send nothing in any case. All but `registries` are
/// for the steps that build an environment.
enum class Access {
  offline,
  registries,
  /// Any public host too, until the sandbox has had something from one of the user's own registries.
  open,
  /// Any public host, and registries that fetch on request. Only for a package manager that runs no other
  /// code.
  package_manager,
};
constexpr auto names_of(Access /*tag*/) {
  return std::array{"offline", "registries", "open", "package_manager"};
}

/// What a sandbox's programs are to know of its network. The server enforces the rules, whatever this says.
struct GuestNetwork {
  /// Of two, the higher holds, whichever server sent it and whenever.
  std::int64_t version = 0;
  bool has_proxy = false;
  /// Nothing can be reached, so package managers are told not to try.
  bool is_offline = false;
  /// Entries as in `allowed_hosts`. Their names resolve, and lead to the proxy.
  std::vector<std::string> hosts;
  /// Every other name does so too, on ports 80 and 443.
  bool resolves_any_name = false;
  /// Certificates in PEM, which programs trust beside the image's own.
  std::string authorities;
  /// `NAME=value`, with `$$` for a dollar sign. They point package managers at the user's registries.
  std::vector<std::string> variables;
};

enum class Passage { allowed, refused, failed };

/// One connection that a sandbox asked for.
struct Attempt {
  Destination destination;
  Passage passage = Passage::allowed;
  /// A clause, unless it was allowed.
  std::string reason;
};

inline constexpr const char* kNotListed = "it is not in allowed_hosts";

/// All attempts at one destination.
struct HostRecord {
  Destination destination;
  std::int64_t allowed = 0;
  std::int64_t refused = 0;
  std::int64_t failed = 0;
  /// Of the last that was refused or failed.
  std::optional<std::string> reason;
};

struct Settings;

struct ProxyTerms {
  std::vector<std::string> allowed_hosts;
  const Settings& settings;
  /// A subcommand is, and yields to any server.
  bool is_stand_in = false;
  /// Must not block. The sandbox gets its answer once `recorded` has been called, on any thread.
  std::function<void(Attempt, std::function<void()> recorded)> record;
};

}  // namespace sandbox

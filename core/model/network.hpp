#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/base/certificates.hpp"
#include "core/base/names.hpp"
#include "core/model/experiment.hpp"

// What passes between a sandbox in `allowlist` or `downloads` mode and the world.
namespace sandbox {

struct Destination {
  /// In lower case. An IPv6 address has its brackets.
  std::string host;
  std::uint16_t port = 0;

  bool operator==(const Destination&) const = default;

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

  bool operator==(const PackageRegistry&) const = default;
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
inline constexpr const char* kNoRegistry = "it is not a known package registry";
inline constexpr const char* kOutOfBounds = "the user's SANDBOX_MCP_ALLOWED_HOSTS does not cover it";

/// All attempts at one destination.
struct HostRecord {
  Destination destination;
  std::int64_t allowed = 0;
  std::int64_t refused = 0;
  std::int64_t failed = 0;
  /// Of the last that was refused or failed.
  std::optional<std::string> reason;
};

/// What one sandbox may reach at one moment.
struct NetworkRules {
  /// It is `downloads` while an environment is built, whatever the experiment's own.
  NetworkMode mode = NetworkMode::none;
  std::vector<std::string> allowed_hosts;
  /// How often the mode, the hosts or the access were set since the creation.
  std::int64_t changes = 0;

  // For `downloads` mode.
  bool is_building = false;
  Access access = Access::registries;
  /// The hosts that answer join `learned_hosts`.
  bool learns = false;
  /// It has had something that came with credentials, or from a private address.
  bool has_private_files = false;
  std::vector<std::string> learned_hosts;
  Certified authority;

  // From the user's settings. These are never stored.
  std::vector<PackageRegistry> registries;
  std::vector<std::string> mirror_variables;
  /// In PEM. They may vouch for a registry, as the machine's own do.
  std::string registry_authorities;

  /// Of two, the later read has the higher. Zero if they could not be read.
  std::int64_t read_at = 0;

  /// Whether the two allow the same, and a guest is to know the same of them.
  bool is_like(const NetworkRules& other) const {
    const auto parts = [](const NetworkRules& it) {
      return std::tie(it.mode, it.changes, it.is_building, it.has_private_files, it.learned_hosts,
                      it.registries, it.mirror_variables);
    };
    return parts(*this) == parts(other);
  }
};

struct Settings;

/// None of its functions may block. Each may be called on any thread, and may call back on any.
struct ProxyTerms {
  using Then = std::function<void()>;
  /// Reads the rules, and closes the connections that they do not allow.
  using Review = std::function<void(Then)>;

  const Settings& settings;
  /// A subcommand is, and yields to any server.
  bool is_stand_in = false;
  std::string cache_folder;
  std::function<void(std::function<void(NetworkRules)>)> read_rules;
  std::function<void(Attempt, Then)> record;
  std::function<void(Destination)> learn;
  std::function<void(Then)> note_private_files;
  /// The proxy fills this in as it starts.
  std::shared_ptr<Review> review;
};

}  // namespace sandbox

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/names.hpp"

// What passes between a sandbox in `allowlist` mode and the world.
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

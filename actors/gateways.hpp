#pragma once

#include <map>

#include "actors/framework/line.hpp"
#include "core/model/network.hpp"

namespace sandbox::actors {

/// The part of the Docker-client actor that serves sandboxes' proxies, and tells guests of their networks.
class Gateways {
 public:
  explicit Gateways(Actor& self) : self_(self) {}

  /// With `if_changed`, a guest whose network is as it began is not disturbed.
  enum class Telling { if_changed, always };
  /// Brings the guest and its proxy up to date with the store. Returns false if the guest is too old to
  /// change.
  Task<bool> attend(SandboxRef ref, std::shared_ptr<Guest> guest, Telling telling);

  Task<NetworkRules> read_rules(std::string experiment_id);

 private:
  /// What the user's package-manager settings say.
  struct UserSettings {
    std::vector<PackageRegistry> registries;
    std::string authorities;
    Strings variables;
    std::string script;
    Instant read_at;
  };

  struct Attended {
    std::weak_ptr<Guest> guest;
    std::optional<NetworkRules> told;
    /// The last that was run to point its package managers at the user's registries.
    std::string script;
    std::shared_ptr<ProxyTerms::Review> review = std::make_shared<ProxyTerms::Review>();
  };

  Task<std::string> host_authorities();
  Task<UserSettings> user_settings();
  ProxyTerms proxy_terms(const std::string& id, const Attended& attended) const;

  Actor& self_;
  Line line_;
  /// By experiment.
  std::map<std::string, std::shared_ptr<Attended>> attended_;
  std::optional<std::string> host_authorities_;
  std::optional<UserSettings> user_settings_;
  std::int64_t last_read_at_ = 0;
};

}  // namespace sandbox::actors

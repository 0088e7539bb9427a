#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/backend/own_machine.hpp"
#include "docker/json.hpp"

// What the docker command keeps for its user. It is read afresh each time, and never written.
namespace sandbox::docker {

/// An entry of `auths`.
struct StoredLogin {
  /// `user:password` in base64. It wins over the next two.
  std::string auth;
  std::string username;
  std::string password;
  std::string identity_token;
  std::string registry_token;
};

struct ClientConfig {
  std::string path;
  std::string current_context;
  /// `credsStore`, for every registry that `helpers` does not name.
  std::string default_helper;
  std::map<std::string, std::string> helpers;
  std::map<std::string, StoredLogin> logins;
};

/// `DOCKER_CONFIG`, or `~/.docker`.
std::string config_folder(const Settings& settings);

/// Reads `config.json`. Throws `ConfigError`.
ClientConfig read_client_config(const Settings& settings);

/// Where one of the docker command's contexts leads.
struct Context {
  std::string host;
  /// The folder of its `ca.pem`, `cert.pem` and `key.pem`, if it has any of them.
  std::optional<std::string> certificates;
  bool skips_verification = false;
};

/// By name. One whose file is damaged is left out, so that it spoils no other.
std::map<std::string, Context> read_contexts(const Settings& settings);

}  // namespace sandbox::docker

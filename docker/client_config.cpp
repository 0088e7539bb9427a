#include "docker/client_config.hpp"

#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::docker {
namespace {

StoredLogin login_in(const Json& entry) {
  return {.auth = field<std::string>(entry, "/auth"),
          .username = field<std::string>(entry, "/username"),
          .password = field<std::string>(entry, "/password"),
          .identity_token = field<std::string>(entry, "/identitytoken"),
          .registry_token = field<std::string>(entry, "/registrytoken")};
}

}  // namespace

std::string config_folder(const Settings& settings) {
  const auto named = variable(settings, "DOCKER_CONFIG");
  return expand_home(named.empty() ? "~/.docker" : named, settings.home);
}

Json read_json_file(const std::string& path) {
  const auto text = read_config_file(path).value_or("");
  auto json = trim(text).empty() ? Json::object() : parse_json(text);
  if (!json.is_object()) throw ConfigError(path, "it is not a JSON object");
  return json;
}

ClientConfig read_client_config(const Settings& settings) {
  ClientConfig config{.path = join_path(config_folder(settings), "config.json")};
  const auto json = read_json_file(config.path);
  try {
    config.current_context = field<std::string>(json, "/currentContext");
    config.default_helper = field<std::string>(json, "/credsStore");
    config.helpers = field<decltype(config.helpers)>(json, "/credHelpers");
    for (const auto& [registry, entry] : field<std::map<std::string, Json>>(json, "/auths")) {
      config.logins[registry] = login_in(entry);
    }
  } catch (const UnexpectedValue& error) {
    throw ConfigError(config.path, "it has " + error.reason);
  }
  return config;
}

}  // namespace sandbox::docker

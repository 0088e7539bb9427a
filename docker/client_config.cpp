#include "docker/client_config.hpp"

#include <filesystem>

#include "core/base/log.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::docker {
namespace {

namespace fs = std::filesystem;

/// A folder that cannot be read may hold certificates, so it counts as one that does.
bool holds_certificates(const fs::path& folder) {
  std::error_code error;
  const bool is_empty = fs::is_empty(folder, error);
  return error ? error != std::errc::no_such_file_or_directory : !is_empty;
}

/// A missing or empty file gives an empty object.
Json read_json_file(const std::string& path) {
  const auto text = read_config_file(path).value_or("");
  auto json = trim(text).empty() ? Json::object() : parse_json(text);
  if (!json.is_object()) throw ConfigError(path, "it is not a JSON object");
  return json;
}

StoredLogin login_in(const Json& entry) {
  return {.auth = text_at(entry, "/auth"),
          .username = text_at(entry, "/username"),
          .password = text_at(entry, "/password"),
          .identity_token = text_at(entry, "/identitytoken"),
          .registry_token = text_at(entry, "/registrytoken")};
}

}  // namespace

std::string config_folder(const Settings& settings) {
  const auto named = variable(settings, "DOCKER_CONFIG");
  return expand_home(named.empty() ? "~/.docker" : named, settings.home);
}

ClientConfig read_client_config(const Settings& settings) {
  ClientConfig config{.path = join_path(config_folder(settings), "config.json")};
  const auto json = read_json_file(config.path);
  try {
    config.current_context = text_at(json, "/currentContext");
    config.default_helper = text_at(json, "/credsStore");
    config.helpers = field<decltype(config.helpers)>(json, "/credHelpers");
    for (const auto& [registry, entry] : field<std::map<std::string, Json>>(json, "/auths")) {
      config.logins[registry] = login_in(entry);
    }
  } catch (const UnexpectedValue& error) {
    throw ConfigError(config.path, "it has " + error.reason);
  }
  return config;
}

std::map<std::string, Context> read_contexts(const Settings& settings) {
  const auto store = fs::path(config_folder(settings)) / "contexts";
  std::map<std::string, Context> contexts;
  std::error_code error;
  for (fs::directory_iterator entry(store / "meta", error), end; !error && entry != end;
       entry.increment(error)) {
    const auto path = (entry->path() / "meta.json").string();
    try {
      const auto meta = read_json_file(path);
      const auto name = text_at(meta, "/Name");
      Context context{.host = text_at(meta, "/Endpoints/docker/Host"),
                      .skips_verification = field<bool>(meta, "/Endpoints/docker/SkipTLSVerify")};
      const auto folder = store / "tls" / entry->path().filename() / "docker";
      if (holds_certificates(folder)) context.certificates = folder.string();
      if (!name.empty()) contexts[name] = context;
    } catch (const ConfigError& damage) {
      log::warning("docker_context_ignored", {{"path", path}, {"reason", damage.what()}});
    } catch (const UnexpectedValue& damage) {
      log::warning("docker_context_ignored", {{"path", path}, {"reason", damage.reason}});
    }
  }
  return contexts;
}

}  // namespace sandbox::docker

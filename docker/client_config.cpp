#include "docker/client_config.hpp"

#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "guest/descriptor.hpp"

namespace sandbox::docker {
namespace {

ConfigError unusable(const std::string& path, std::string_view reason) {
  return ConfigError{fmt::format("{} cannot be used ({})", path, reason)};
}

StoredLogin login_in(const Json& entry) {
  return {.auth = field<std::string>(entry, "/auth"),
          .username = field<std::string>(entry, "/username"),
          .password = field<std::string>(entry, "/password"),
          .identity_token = field<std::string>(entry, "/identitytoken"),
          .registry_token = field<std::string>(entry, "/registrytoken")};
}

}  // namespace

std::string variable(const Settings& settings, const std::string& name) {
  const auto found = settings.environment.find(name);
  return found == settings.environment.end() ? "" : std::string(trim(found->second));
}

std::string config_folder(const Settings& settings) {
  const auto named = variable(settings, "DOCKER_CONFIG");
  return expand_home(named.empty() ? "~/.docker" : named, settings.home);
}

Json read_json_file(const std::string& path) {
  // Room for hundreds of the longest tokens.
  constexpr auto kMaxBytes = 4 * kMiB;
  const auto failed = [&] { return unusable(path, std::generic_category().message(errno)); };
  // Opening a named pipe would otherwise wait for a writer.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return Json::object();
  if (!file) throw failed();
  std::string text;
  const bool was_read = read_all(file.get(), [&](std::string_view bytes) {
    if (std::ssize(text.append(bytes)) > kMaxBytes) {
      throw unusable(path, "it is larger than " + format_byte_size(kMaxBytes));
    }
  });
  if (!was_read) throw failed();
  auto json = trim(text).empty() ? Json::object() : parse_json(text);
  if (!json.is_object()) throw unusable(path, "it is not a JSON object");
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
    throw unusable(config.path, "it has " + error.reason);
  }
  return config;
}

}  // namespace sandbox::docker

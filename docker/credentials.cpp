#include "docker/credentials.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "core/os/helper_program.hpp"
#include "docker/client_config.hpp"
#include "net/transport/http_client.hpp"

namespace sandbox::docker {
namespace {

/// The longest tokens in use have a few thousand bytes, and this still fits in a header.
constexpr std::size_t kMaxLoginBytes = 32 * kKiB;

std::string canonical(const std::string& host) { return host == "index.docker.io" ? kDockerHub : host; }

/// The name that `docker login` files a registry under.
std::string key_of(const std::string& registry) {
  return registry == kDockerHub ? "https://index.docker.io/v1/" : registry;
}

/// Older versions and other tools write keys as URLs. The host and the port must still be the same.
template <class T>
const T* entry_for(const std::map<std::string, T>& entries, const std::string& registry) {
  if (const auto exact = entries.find(key_of(registry)); exact != entries.end()) return &exact->second;
  for (const auto& [key, entry] : entries) {
    const auto url = parse_url(key);
    const bool is_for_web = url.scheme.empty() || url.scheme == "http" || url.scheme == "https";
    if (is_for_web && canonical(url.authority) == registry) return &entry;
  }
  return nullptr;
}

/// Its output is never quoted: even a failure's may hold the secret.
StoredLogin ask_helper(const std::string& program, const std::string& registry, const Settings& settings) {
  // Long enough to unlock a keychain, and short enough for a public pull to start within one call's wait.
  const auto timeout = std::chrono::seconds(std::min<std::int64_t>(settings.docker_timeout_seconds, 20));
  const auto result = os::run_helper({.program = {{program, "get"}, settings.environment},
                                      .input = key_of(registry),
                                      .timeout = timeout,
                                      .max_output_bytes = kMaxLoginBytes});
  // The protocol's one way to say that all is well and there is no login.
  if (trim(result.output) == "credentials not found in native keychain") return {};
  if (result.exit_code != 0) throw os::HelperError(fmt::format("exited with {}", result.exit_code));
  const auto answer = parse_json(result.output);
  if (!answer.contains("Secret")) throw os::HelperError("printed something that is not a login");
  const auto username = text_at(answer, "/Username");
  const auto secret = text_at(answer, "/Secret");
  if (username == "<token>") return {.identity_token = secret};
  return {.username = username, .password = secret};
}

void adopt(Login& login, StoredLogin stored) {
  if (!stored.auth.empty()) {
    const auto pair = from_base64(stored.auth).value_or("");
    const auto colon = pair.find(':');
    if (colon == std::string::npos) {
      throw ConfigError(login.source, "its 'auth' is not user:password in base64");
    }
    stored.username = pair.substr(0, colon);
    stored.password = pair.substr(colon + 1);
  }
  if ((stored.password + stored.identity_token + stored.registry_token).empty()) return;
  const auto text = net::as_body({{"username", stored.username},
                                  {"password", stored.password},
                                  {"identitytoken", stored.identity_token},
                                  {"registrytoken", stored.registry_token},
                                  {"serveraddress", key_of(login.registry)}});
  if (text.size() > kMaxLoginBytes) throw ConfigError(login.source, "its login is too long to send");
  login.header = to_base64(text, Base64::url);
  login.secrets = {login.header, to_base64(stored.username + ":" + stored.password, Base64::standard)};
  for (const auto& secret : {stored.password, stored.identity_token, stored.registry_token}) {
    if (!secret.empty()) login.secrets.insert(login.secrets.end(), {secret, url_encode(secret)});
  }
}

}  // namespace

std::string Login::redact(std::string_view text) const {
  // Pieces, since a secret may come back cut short or with some characters escaped.
  constexpr std::size_t kTellingBytes = 8;
  std::vector<bool> hidden(text.size());
  for (const auto& secret : secrets) {
    const auto length = std::min(secret.size(), kTellingBytes);
    for (std::size_t at = 0; at + length <= text.size(); ++at) {
      if (secret.find(text.substr(at, length)) == std::string::npos) continue;
      std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(at), length, true);
    }
  }
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!hidden[at]) shown += text[at];
    if (hidden[at] && (at == 0 || !hidden[at - 1])) shown += "***";
  }
  return to_utf8(shown);
}

std::string registry_of(const std::string& image_name) {
  const auto slash = image_name.find('/');
  const auto first = image_name.substr(0, slash);
  const bool is_host =
      first.find_first_of(".:") != std::string::npos || first == "localhost" || first != to_lower(first);
  return slash != std::string::npos && is_host ? canonical(first) : kDockerHub;
}

Login find_login(const std::string& registry, const Settings& settings) {
  Login login{.registry = registry};
  try {
    const auto config = read_client_config(settings);
    const auto* own_helper = entry_for(config.helpers, registry);
    const auto& helper = own_helper != nullptr ? *own_helper : config.default_helper;
    login.source = helper.empty() ? config.path : "docker-credential-" + abbreviate(helper, 200);
    if (!helper.empty()) {
      adopt(login, ask_helper(login.source, registry, settings));
    } else if (const auto* stored = entry_for(config.logins, registry)) {
      adopt(login, *stored);
    }
  } catch (const ConfigError& error) {
    login.problem = error.what();
  } catch (const os::HelperError& error) {
    login.problem = fmt::format("{} {}", login.source, error.what());
  } catch (const UnexpectedValue& error) {
    login.problem = fmt::format("{} printed {}", login.source, error.reason);
  }
  return login;
}

}  // namespace sandbox::docker

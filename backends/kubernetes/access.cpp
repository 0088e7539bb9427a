#include "backends/kubernetes/access.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "backends/kubernetes/kubeconfig.hpp"
#include "core/backend/own_machine.hpp"
#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "core/os/helper_program.hpp"
#include "net/transport/tls.hpp"

namespace sandbox::kubernetes {
namespace {

using namespace std::chrono_literals;
using WallClock = std::chrono::system_clock;

constexpr std::string_view kAccountFolder = "/var/run/secrets/kubernetes.io/serviceaccount/";

/// Completes `The cluster was not tried:`.
using Fault = std::runtime_error;

struct Credentials {
  std::string token;
  std::string certificate;
  std::string key;
  /// Files are rotated with minutes to spare.
  WallClock::time_point renew_at = WallClock::now() + 1min;
};

std::string read_named_file(const std::string& path) {
  auto text = read_config_file(path);
  if (!text) throw ConfigError(path, "there is no such file");
  return std::move(*text);
}

/// What `key` names as a file, or holds in base64 under its `-data` name.
std::string content_of(const Json& entry, const std::string& key) {
  const auto path = text_at(entry, "/" + key);
  const auto data = text_at(entry, "/" + key + "-data");
  if (data.empty()) return path.empty() ? "" : read_named_file(path);
  auto bytes = from_base64(data);
  if (!bytes) throw Fault(key + "-data is not base64");
  return std::move(*bytes);
}

bool is_true(const Json& entry, const char* pointer) {
  return RE2::FullMatch(text_at(entry, pointer), "(?i)true|yes|on|y");
}

std::optional<Kubeconfig> from_own_pod(const Settings& settings) {
  const auto host = variable(settings, "KUBERNETES_SERVICE_HOST");
  const auto port = variable(settings, "KUBERNETES_SERVICE_PORT");
  const std::string folder(kAccountFolder);
  if (host.empty() || port.empty() || !read_config_file(folder + "token")) return std::nullopt;
  const auto url =
      fmt::format("https://{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
  return Kubeconfig{.name_space = std::string(trim(read_config_file(folder + "namespace").value_or(""))),
                    .cluster = {{"server", url}, {"certificate-authority", folder + "ca.crt"}},
                    .user = {{"tokenFile", folder + "token"}}};
}

/// Going on without one of these would reach the cluster in a way that the user did not choose.
void refuse_what_is_not_followed(const Kubeconfig& config) {
  if (is_true(config.cluster, "/insecure-skip-tls-verify")) {
    throw Fault(
        "its context has insecure-skip-tls-verify, and TLS is always verified here; give it a "
        "certificate-authority");
  }
  if (!text_at(config.cluster, "/proxy-url").empty())
    throw Fault("its context has a proxy-url, which is not supported");
  for (const std::string key : {"auth-provider", "username", "as", "as-uid", "as-groups"}) {
    const auto value = field<Json>(config.user, "/" + key);
    if (value.empty() || (value.is_string() && value.get<std::string>().empty())) continue;
    throw Fault(fmt::format(
        "its user has '{}', and only a client certificate, a token or an exec plugin is supported", key));
  }
}

os::Program plugin_of(const Kubeconfig& config, const Settings& settings) {
  const auto& exec = config.user.at("exec");
  os::Program program{field<Strings>(exec, "/args"), settings.environment};
  program.argv.insert(program.argv.begin(), text_at(exec, "/command"));
  for (const auto& entry : list_at(exec, "/env"))
    program.environment[text_at(entry, "/name")] = text_at(entry, "/value");
  Json request{{"apiVersion", text_at(exec, "/apiVersion")},
               {"kind", "ExecCredential"},
               {"spec", {{"interactive", false}}}};
  if (is_true(exec, "/provideClusterInfo")) {
    auto& cluster = request["spec"]["cluster"];
    cluster = {{"server", text_at(config.cluster, "/server")},
               {"tls-server-name", text_at(config.cluster, "/tls-server-name")},
               {"certificate-authority-data",
                to_base64(content_of(config.cluster, "certificate-authority"), Base64::standard)}};
    for (const auto& extension : list_at(config.cluster, "/extensions")) {
      if (text_at(extension, "/name") == "client.authentication.k8s.io/exec")
        cluster["config"] = field<Json>(extension, "/extension");
    }
  }
  program.environment["KUBERNETES_EXEC_INFO"] = request.dump();
  return program;
}

/// Its output is never quoted: even a failure's may hold the secret.
Credentials ask_plugin(const Kubeconfig& config, const Settings& settings) try {
  const auto result = os::run_helper({.program = plugin_of(config, settings),
                                      .timeout = std::chrono::seconds(settings.docker_timeout_seconds),
                                      .max_output_bytes = kMiB});
  if (result.exit_code != 0) throw os::HelperError(fmt::format("exited with {}", result.exit_code));
  const auto answer = parse_json(result.output);
  Credentials credentials{text_at(answer, "/status/token"), text_at(answer, "/status/clientCertificateData"),
                          text_at(answer, "/status/clientKeyData")};
  const auto expiry = parse_time(text_at(answer, "/status/expirationTimestamp"));
  // With no expiry, they hold until the API refuses them.
  credentials.renew_at = expiry ? WallClock::time_point(*expiry - 10s) : WallClock::time_point::max();
  if (credentials.token.empty() && credentials.certificate.empty())
    throw os::HelperError("printed no credentials");
  return credentials;
} catch (const os::HelperError& error) {
  throw Fault(fmt::format(
      "its credential plugin {} {}; run `kubectl get pods` in a terminal to log in, or to see why",
      abbreviate(text_at(config.user, "/exec/command"), 200), error.what()));
}

Credentials credentials_of(const Kubeconfig& config, const Settings& settings) {
  const auto& user = config.user;
  const auto token_file = text_at(user, "/tokenFile");
  Credentials own{token_file.empty() ? text_at(user, "/token") : read_named_file(token_file),
                  content_of(user, "client-certificate"), content_of(user, "client-key")};
  const bool needs_plugin =
      own.token.empty() && own.certificate.empty() && !field<Json>(user, "/exec").empty();
  return needs_plugin ? ask_plugin(config, settings) : own;
}

std::string choose_namespace(const Kubeconfig& config, const Settings& settings) {
  for (const auto& name :
       {settings.cluster.name_space.value_or(""), variable(settings, "POD_NAMESPACE"), config.name_space}) {
    if (!name.empty()) return name;
  }
  return "default";
}

Access access_by(const Kubeconfig& config, const Settings& settings) {
  refuse_what_is_not_followed(config);
  Access access{.url = text_at(config.cluster, "/server"), .name_space = choose_namespace(config, settings)};
  const auto url = parse_url(access.url);
  if (url.scheme != "https" || url.host.empty() ||
      !RE2::FullMatch(url.rest, R"(((?:/[\w.:%~-]+)*)/?)", &access.path_prefix)) {
    throw Fault("its server is not https://host[:port][/path]");
  }
  const auto credentials = credentials_of(config, settings);
  access.token = trim(credentials.token);
  if (access.token.size() > 60 * kKiB || !RE2::FullMatch(access.token, "[!-~]*")) {
    throw Fault("its token is not one word of printable ASCII");
  }
  const net::TlsTerms terms{content_of(config.cluster, "certificate-authority"), credentials.certificate,
                            credentials.key, text_at(config.cluster, "/tls-server-name")};
  access.endpoint = {url.host, url.port.empty() ? "443" : url.port, std::make_shared<net::TlsClient>(terms)};
  access.renew_at = credentials.renew_at;
  if (!config.context.empty()) access.context = config.context;
  return access;
}

Error not_tried(const std::string& reason) {
  return {ErrorCode::docker_unavailable,
          fmt::format(
              "The Kubernetes cluster was not tried: {}. Mend that, or choose another with KUBECONFIG and "
              "SANDBOX_MCP_KUBERNETES_CONTEXT; then call again.",
              reason),
          {{"reason", reason}}};
}

}  // namespace

Access find_access(const Settings& settings, const std::optional<std::string>& context) try {
  const auto own_pod = context ? std::nullopt : from_own_pod(settings);
  return access_by(own_pod ? *own_pod : read_kubeconfig(settings, context), settings);
} catch (const UnexpectedValue& error) {
  throw not_tried("its credentials have " + error.reason);
} catch (const std::runtime_error& error) {
  throw not_tried(error.what());
}

}  // namespace sandbox::kubernetes

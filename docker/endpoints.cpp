#include "docker/endpoints.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "docker/client_config.hpp"
#include "docker/remote.hpp"

namespace sandbox::docker {
namespace {

constexpr const char* kSystemHost = "unix:///var/run/docker.sock";

Error refusal(const std::string& host, const std::string& reason, std::string_view fix) {
  return {ErrorCode::docker_unavailable,
          fmt::format("No Docker engine was tried: {}. {}.", reason, fix),
          {{"docker_host", host}, {"reason", reason}}};
}

std::string folder_from(const Settings& settings, const std::string& name, const std::string& usual) {
  const auto named = variable(settings, name);
  return named.starts_with('/') ? named : usual;
}

EngineChoice usual_sockets(const Settings& settings) {
  // MCP clients pass on few variables, so the runtime folder is often not named.
  const auto runtime = folder_from(settings, "XDG_RUNTIME_DIR", fmt::format("/run/user/{}", ::geteuid()));
  const auto config = folder_from(settings, "XDG_CONFIG_HOME", "~/.config");
  EngineChoice choice{.hosts = {kSystemHost}};
  for (const auto& socket : std::vector<std::string>{
           "~/.docker/run/docker.sock", "~/.orbstack/run/docker.sock", "~/.colima/default/docker.sock",
           "~/.rd/docker.sock", "~/.docker/desktop/docker.sock",
           join_path(config, "colima/default/docker.sock"), join_path(runtime, "docker.sock"),
           join_path(runtime, "podman/podman.sock"), "/run/podman/podman.sock"}) {
    choice.hosts.push_back("unix://" + expand_home(socket, settings.home));
  }
#ifdef __APPLE__
  // Podman's virtual machine. Clients do not pass on TMPDIR either.
  std::array<char, PATH_MAX> temporary{};
  ::confstr(_CS_DARWIN_USER_TEMP_DIR, temporary.data(), temporary.size());
  choice.hosts.push_back(
      "unix://" + normalise_path(std::string(temporary.data()) + "/podman/podman-machine-default-api.sock"));
#endif
  return choice;
}

/// Podman first, and no contexts, so that a deployment stays on the engine that has its sandboxes.
EngineChoice sandboxd_sockets(const Settings& settings) {
  EngineChoice choice;
  if (const auto runtime = folder_from(settings, "XDG_RUNTIME_DIR", ""); !runtime.empty()) {
    choice.hosts = {"unix://" + join_path(runtime, "podman/podman.sock"),
                    "unix://" + join_path(runtime, "docker.sock")};
  }
  choice.hosts.insert(choice.hosts.end(),
                      {"unix:///run/podman/podman.sock", kSystemHost, "unix:///run/docker.sock"});
  return choice;
}

/// A host that a variable names, with the TLS that the docker command's variables ask for.
Context from_variables(const std::string& host, const Settings& settings) {
  const bool verifies = !variable(settings, "DOCKER_TLS_VERIFY").empty();
  Context context{.host = host, .skips_verification = !verifies && !variable(settings, "DOCKER_TLS").empty()};
  if (!verifies && !host.starts_with("https://")) return context;
  const auto folder = variable(settings, "DOCKER_CERT_PATH");
  context.certificates = folder.empty() ? config_folder(settings) : expand_home(folder, settings.home);
  return context;
}

EngineChoice only(const Context& context, const std::string& chosen_by, const Settings& settings) try {
  // As with the docker command, TLS settings apply to TCP alone.
  if (!parse_host(context.host, settings, context.certificates).port.empty() && context.skips_verification) {
    throw net::TransportError("is set to use TLS without verifying the engine, which is never done");
  }
  return {{context.host}, chosen_by, context.certificates};
} catch (const net::TransportError& error) {
  static const RE2 password("(://[^/:@]*):.*@", RE2::Latin1);
  auto host = context.host;
  RE2::Replace(&host, password, R"(\1:***@)");
  host = abbreviate(host, 200);
  throw refusal(
      host, fmt::format("{} ({}) {}", chosen_by, host, error.what()),
      "Set SANDBOX_MCP_DOCKER_HOST to unix:///path, ssh://user@host or tcp://host:port; for TLS, set "
      "DOCKER_TLS_VERIFY=1, and DOCKER_CERT_PATH to the folder of ca.pem, cert.pem and key.pem");
}

EngineChoice named_context(const std::string& name, const std::string& source, const Settings& settings) {
  const auto chosen_by = fmt::format("Docker context '{}'", abbreviate(name, 200));
  if (name == "default") return {{kSystemHost}, chosen_by};
  const auto contexts = read_contexts(settings);
  if (const auto found = contexts.find(name); found != contexts.end()) {
    return only(found->second, chosen_by, settings);
  }
  throw refusal("",
                fmt::format("{} names {}, which is missing or damaged in {}", source, chosen_by,
                            config_folder(settings)),
                "Choose one that `docker context ls` shows, or set SANDBOX_MCP_DOCKER_HOST");
}

}  // namespace

EngineChoice choose_engine(const Settings& settings) try {
  if (const auto& host = settings.docker_host) {
    return only(from_variables(*host, settings), "SANDBOX_MCP_DOCKER_HOST", settings);
  }
  if (const auto host = variable(settings, "DOCKER_HOST"); !host.empty()) {
    return only(from_variables(host, settings), "DOCKER_HOST", settings);
  }
  if (!settings.reads_docker_contexts) return sandboxd_sockets(settings);
  if (const auto name = variable(settings, "DOCKER_CONTEXT"); !name.empty()) {
    return named_context(name, "DOCKER_CONTEXT", settings);
  }
  const auto config = read_client_config(settings);
  if (config.current_context.empty()) return usual_sockets(settings);
  return named_context(config.current_context, config.path, settings);
} catch (const ConfigError& error) {
  throw refusal("", fmt::format("{}, and it may choose a context", error.what()),
                "Mend that file, or set SANDBOX_MCP_DOCKER_HOST");
}

bool has_trace_of_engine(const Settings& settings) {
  if (settings.docker_host || !variable(settings, "DOCKER_HOST").empty() ||
      !variable(settings, "DOCKER_CONTEXT").empty())
    return true;
  std::vector<std::string> traces{config_folder(settings) + "/config.json"};
  for (const auto& host : usual_sockets(settings).hosts) traces.push_back(host.substr(host.find("//") + 2));
  const auto path = variable(settings, "PATH");
  for (const auto folder : split(path, ':')) {
    for (const auto* program : {"dockerd", "podman", "colima"}) traces.push_back(join_path(folder, program));
  }
  return std::ranges::any_of(
      traces, [](const std::string& it) { return it.starts_with('/') && ::access(it.c_str(), F_OK) == 0; });
}

net::Endpoint parse_host(const std::string& host, const Settings& settings,
                         const std::optional<std::string>& certificates) {
  static const RE2 unix_socket("(?s)(?:unix://)?([/~].*)", RE2::Latin1);
  std::string path;
  if (RE2::FullMatch(host, unix_socket, &path)) return {.address = expand_home(path, settings.home)};
  if (host.starts_with("ssh://")) return through_ssh(host, settings);
  const bool has_tls = certificates || host.starts_with("https://");
  const auto url = parse_url(host);
  // A bare word is more likely a context's name or a relative path than a machine.
  const bool is_tcp = host.find(':') != std::string::npos && RE2::FullMatch(url.scheme, "|tcp|https?") &&
                      !url.host.empty() && (url.rest.empty() || url.rest == "/");
  auto port = url.port;
  if (port.empty()) port = has_tls ? "2376" : "2375";
  if (!is_tcp || std::stoi(port) > 65535) {
    throw net::TransportError("is none of unix:///path, tcp://host:port and ssh://user@host");
  }
  return {.address = url.host, .port = port, .tls = has_tls ? read_certificates(certificates) : nullptr};
}

}  // namespace sandbox::docker

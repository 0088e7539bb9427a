#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <sys/resource.h>

#include "app/backends.hpp"
#include "app/cli/client.hpp"
#include "app/command_line.hpp"
#include "app/parts.hpp"
#include "app/settings/configuration.hpp"
#include "app/settings/env_file.hpp"
#include "core/base/paths.hpp"
#include "core/os/memory.hpp"
#include "core/policy/runs.hpp"
#include "protocol/http/listener.hpp"
#include "protocol/http/site.hpp"
#include "protocol/mcp/stdio.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app {
namespace {

using protocol::Json;

Json describe_runs(const Settings& settings) {
  const auto& runs = settings.runs;
  return {
      {"image", runs.image},
      {"builds_image", runs.builds_image},
      {"network", runs.network_mode == NetworkMode::enabled ? runs.network_name : name_of(runs.network_mode)},
      {"cap_add", runs.privileges.added},
      {"cap_drop", runs.privileges.dropped},
      {"no_new_privileges", runs.privileges.no_new_privileges},
      {"policy_fingerprint", policy_fingerprint(settings)},
      {"cpu_limit", runs.limits.cpu},
      {"memory_limit", format_byte_size(runs.limits.memory_bytes)},
      {"pids_limit", runs.limits.pids},
      {"timeout_seconds", runs.limits.timeout_seconds},
      {"ttl_seconds", choose_ttl(std::nullopt, settings).count()},
      {"denylist", runs.denylist},
      {"artifacts_dir", runs.artifacts_dir}};
}

/// `--check`: writes its report to `output`, and returns the exit code. It creates and removes no sandbox.
int run_check(const Configuration& configuration, int output) {
  const auto& settings = configuration.settings;
  const auto& http = configuration.http;
  Json report{{"docker_host", nullptr},
              {"state_dir", settings.state_dir},
              {"database", store::StateDirectory::database_in(settings.state_dir)},
              {"defaults", protocol::defaults_shape().shape().render(settings)},
              {"image_allowlist", settings.allow_any_image ? Json("ANY (allow_any_image=true)")
                                                           : Json(settings.allowed_image_prefixes)},
              {"profile", name_of(settings.profile)},
              {"tools", name_of(settings.tools)},
              {"transport", name_of(configuration.transport)},
              {"http",
               {{"host", http.host},
                {"port", http.port},
                {"path", settings.mcp_path},
                {"has_token", http.auth_token.has_value()}}},
              {"runs", describe_runs(settings)}};
  try {
    if (const auto host = expected_host(settings)) report["docker_host"] = *host;
    const auto health = Parts(settings).backend->health();
    report["docker"] = protocol::health_shape().shape().render(health);
    report["docker_host"] = health.docker_host.value_or("");
    report["ok"] = true;
  } catch (const Error& error) {
    report["ok"] = false;
    report["error"] = {
        {"code", name_of(error.code)}, {"message", error.message}, {"details", protocol::details_of(error)}};
  }
  log::drain();
  return write_all(output, protocol::dump(report, 2) + "\n", IfFull::wait) && report.at("ok") == true ? 0 : 1;
}

/// Clients kill their servers, so nothing depends on a clean shutdown, and a slow pull must not delay this
/// one.
[[noreturn]] void stop() {
  log::info("server_stopped");
  log::drain();
  std::_Exit(0);
}

[[noreturn]] void serve_stdio(const Settings& settings, Descriptor output) {
  Running server(settings);
  const protocol::Methods methods(settings, server.service);
  protocol::StdioTransport transport(methods, STDIN_FILENO, std::move(output));
  log::info("server_started", {{"version", SANDBOX_MCP_VERSION}, {"state_dir", settings.state_dir}});
  if (::isatty(STDIN_FILENO) != 0) {
    log::warning("waiting_for_a_client",
                 {{"hint", "This is an MCP server for an agent to start. Try --check or --help."}});
  }
  transport.serve();
  stop();
}

[[noreturn]] void serve_http(Settings settings, const protocol::http::Options& options) {
  using protocol::http::Site;
  // First, so that a server that cannot listen touches nothing.
  protocol::http::Listener listener(options);
  settings.own_port = listener.port();
  Running server(settings);
  protocol::Methods methods(settings, server.service);
  Site site(settings, options, methods, server.service);
  log::info("server_started", {{"version", SANDBOX_MCP_VERSION},
                               {"state_dir", settings.state_dir},
                               {"url", listener.origin() + settings.mcp_path}});
  listener.serve(std::bind_front(&Site::handle, &site), std::bind_front(&Site::tend, &site));
  stop();
}

/// The kernel spares a container's process 1 the signals that it has no handler for.
void end_at_signals_as_process_1() {
  if (::getpid() != 1) return;
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int /*signal*/) { std::_Exit(0); });
}

/// Each connection of a client or of a sandbox takes one, and the usual soft limit is 1024.
void allow_all_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void log_warnings(const Configuration& configuration, const Environment& from_file) {
  const auto& [known, warnings] = configuration.notes;
  for (const auto& [event, fields] : warnings) log::warning(event, fields);
  for (const auto& name : configuration.unknown_variables) {
    log::warning("unknown_variable_ignored", {{"name", name}});
  }
  for (const auto& [name, value] : from_file) {
    if (name != "DOCKER_HOST" && !known.contains(name) && known.contains(kVariablePrefix + name)) {
      log::warning("variable_lacks_prefix",
                   {{"name", name}, {"hint", "It has no effect. Write SANDBOX_MCP_" + name}});
    }
  }
}

int run(const Options& options) {
  std::signal(SIGPIPE, SIG_IGN);
  allow_all_descriptors();
  use_one_heap();
  auto environment = process_environment();
  const auto from_file = options.env_file
                             ? read_env_file(expand_home(*options.env_file, find_home(environment)))
                             : Environment();
  environment.insert(from_file.begin(), from_file.end());
  const auto configuration = read_configuration(environment, options);
  if (!options.subcommand || options.log_level) log::start(configuration.log_level, configuration.log_format);
  log_warnings(configuration, from_file);
  if (options.subcommand) cli::run_and_exit(*options.subcommand, configuration);
  auto output = protocol::claim_standard_output();
  end_at_signals_as_process_1();
  if (options.check) return run_check(configuration, output.get());
  if (configuration.transport == Transport::http) serve_http(configuration.settings, configuration.http);
  serve_stdio(configuration.settings, std::move(output));
}

}  // namespace
}  // namespace sandbox::app

int main(int argc, char** argv) try {
  const auto options = sandbox::app::parse_command_line(argc, argv);
  return options ? sandbox::app::run(*options) : options.error();
} catch (const sandbox::Error& error) {
  std::fprintf(stderr, "sandbox-mcp: [%s] %s\n", name_of(error.code).c_str(), error.what());
  return error.code == sandbox::ErrorCode::invalid_argument ? sandbox::app::kUsageError : 1;
} catch (const std::exception& bug) {
  std::fprintf(stderr, "sandbox-mcp: %s\n", bug.what());
  return 1;
}

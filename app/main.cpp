#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <sys/resource.h>

#include "app/check.hpp"
#include "app/cli/commands.hpp"
#include "app/command_line.hpp"
#include "app/parts.hpp"
#include "app/settings/configuration.hpp"
#include "app/settings/env_file.hpp"
#include "core/base/paths.hpp"
#include "core/os/memory.hpp"
#include "protocol/http/listener.hpp"
#include "protocol/http/site.hpp"
#include "protocol/mcp/stdio.hpp"

namespace sandbox::app {
namespace {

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
  // macOS says that there is no limit, and then refuses more than it has.
  constexpr rlim_t kMostOnMacos = 10'240;
  if (::setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
  limit.rlim_cur = kMostOnMacos;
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
#ifdef __APPLE__
  // A client that was started from the Dock lacks these, where the credential helpers are.
  environment["PATH"] += ":/usr/local/bin:/opt/homebrew/bin";
#endif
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

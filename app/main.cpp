#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "app/check.hpp"
#include "app/command_line.hpp"
#include "app/configuration.hpp"
#include "app/env_file.hpp"
#include "app/parts.hpp"
#include "core/paths.hpp"
#include "protocol/stdio.hpp"

namespace sandbox::app {
namespace {

[[noreturn]] void serve(const Settings& settings, Descriptor output) {
  Parts parts(settings);
  actors::Service service({settings, parts.state, *parts.database, *parts.backend});
  const protocol::Methods methods(settings, service);
  protocol::StdioTransport transport(methods, STDIN_FILENO, std::move(output));
  log::info("server_started", {{"version", SANDBOX_MCP_VERSION}, {"state_dir", settings.state_dir}});
  if (::isatty(STDIN_FILENO) != 0) {
    log::warning("waiting_for_a_client",
                 {{"hint", "This is an MCP server for an agent to start. Try --check or --help."}});
  }
  transport.serve();
  log::info("server_stopped");
  log::drain();
  // Clients kill their servers, so nothing depends on a clean shutdown, and a slow pull must not delay this
  // one.
  std::_Exit(0);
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
  auto output = protocol::claim_standard_output();
  std::signal(SIGPIPE, SIG_IGN);
  auto environment = process_environment();
  const auto from_file = options.env_file
                             ? read_env_file(expand_home(*options.env_file, find_home(environment)))
                             : Environment();
  environment.insert(from_file.begin(), from_file.end());
  const auto configuration = read_configuration(environment, options);
  log::start(configuration.log_level, configuration.log_format);
  log_warnings(configuration, from_file);
  if (options.check) return run_check(configuration, output.get());
  if (configuration.transport == Transport::http) {
    throw Error(ErrorCode::invalid_argument, "This version does not serve http. Use --transport stdio.");
  }
  serve(configuration.settings, std::move(output));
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

#include "docker/remote.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/un.h>

#include "core/backend/own_machine.hpp"
#include "core/base/paths.hpp"
#include "net/transport/tls.hpp"

namespace sandbox::docker {
namespace {

/// Each request is an ssh of its own, which without this would log in anew.
std::vector<std::string> sharing_options(const Settings& settings) {
  // ssh adds 62 bytes to the folder, and a socket's path is short. It would expand `%`, `$` and quotes.
  static const RE2 usable(R"([\w./-]+)");
  if (settings.state_dir.size() + 62 >= sizeof sockaddr_un::sun_path ||
      !RE2::FullMatch(settings.state_dir, usable))
    return {};
  return {"-oControlMaster=auto", "-oControlPersist=60", "-oControlPath=" + settings.state_dir + "/ssh-%C"};
}

}  // namespace

std::shared_ptr<const net::TlsClient> read_certificates(const std::optional<std::string>& folder) try {
  const auto read = [&](const char* name) {
    return folder ? read_config_file(join_path(*folder, name)).value_or("") : "";
  };
  return std::make_shared<net::TlsClient>(net::TlsTerms{read("ca.pem"), read("cert.pem"), read("key.pem")});
} catch (const std::runtime_error& error) {
  throw net::TransportError(fmt::format("cannot be reached with the certificates in {}: {}",
                                        folder.value_or("no folder"), error.what()));
}

net::Endpoint through_ssh(const std::string& host, const Settings& settings) {
  // No part can pass for an option, or mean anything to the shell at the far end.
  static const RE2 form(
      R"(ssh://(?:(\w[\w.@-]*)@)?(?:\[([0-9a-fA-F:.]+)\]|(\w[\w.-]*))(?::(\d{1,5}))?(/[\w./-]*)?)");
  std::string user;
  std::string ipv6;
  std::string name;
  std::string port;
  std::string socket;
  if (!RE2::FullMatch(host, form, &user, &ipv6, &name, &port, &socket)) {
    throw net::TransportError("is not ssh://[user@]host[:port][/socket], with no password");
  }
  std::vector<std::string> argv{"ssh", "-T", "-oBatchMode=yes", "-oServerAliveInterval=30"};
  std::ranges::move(sharing_options(settings), std::back_inserter(argv));
  if (!user.empty()) argv.insert(argv.end(), {"-l", user});
  if (!port.empty()) argv.insert(argv.end(), {"-p", port});
  argv.insert(argv.end(), {"--", ipv6 + name, "docker"});
  if (socket.size() > 1) argv.push_back("--host=unix://" + socket);
  argv.insert(argv.end(), {"system", "dial-stdio"});
  return {.address = ipv6 + name, .through = os::Program{std::move(argv), settings.environment}};
}

}  // namespace sandbox::docker

#include "docker/endpoints.hpp"

#include <re2/re2.h>

#include "core/paths.hpp"

namespace sandbox::docker {
namespace {

std::string variable(const Settings& settings, const std::string& name) {
  const auto found = settings.environment.find(name);
  return found == settings.environment.end() ? "" : found->second;
}

}  // namespace

std::vector<std::string> candidate_hosts(const Settings& settings) {
  const auto named = settings.docker_host.value_or(variable(settings, "DOCKER_HOST"));
  if (!named.empty()) return {named};
  std::vector<std::string> hosts;
  for (const char* socket :
       {"/var/run/docker.sock", "~/.docker/run/docker.sock", "~/.orbstack/run/docker.sock",
        "~/.colima/default/docker.sock", "~/.rd/docker.sock"}) {
    hosts.push_back("unix://" + expand_home(socket, settings.home));
  }
  return hosts;
}

net::Endpoint parse_host(const std::string& host, const Settings& settings) {
  static const RE2 unix_socket("(?:unix://)?([/~].*)");
  static const RE2 tcp(R"((?:tcp|http)://(?:\[([0-9a-fA-F:]+)\]|([\w.-]+))(?::(\d+))?/?)");
  std::string path;
  if (RE2::FullMatch(host, unix_socket, &path)) return {.address = expand_home(path, settings.home)};
  std::string ipv6;
  std::string name;
  std::string port;
  if (!RE2::FullMatch(host, tcp, &ipv6, &name, &port)) {
    throw net::TransportError("only unix:///path and tcp://host:port are supported", false);
  }
  if (!variable(settings, "DOCKER_TLS_VERIFY").empty() || !variable(settings, "DOCKER_TLS").empty()) {
    throw net::TransportError("TLS was asked for, which this version does not speak", false);
  }
  return {.address = ipv6 + name, .port = port.empty() ? "2375" : port};
}

}  // namespace sandbox::docker

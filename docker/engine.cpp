#include "docker/engine.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "docker/endpoints.hpp"
#include "docker/podman.hpp"

namespace sandbox::docker {
namespace {

const char* advice(const std::string& host, const std::string& reasons) {
  if (host.starts_with("ssh://")) return "See that `ssh HOST docker version` works without asking anything";
  if (reasons.find("TLS") != std::string::npos || reasons.find("HTTPS") != std::string::npos) {
    return "Set DOCKER_TLS_VERIFY=1, and DOCKER_CERT_PATH to the folder of this engine's ca.pem, cert.pem "
           "and key.pem";
  }
  return reasons.find("Permission denied") != std::string::npos ? "Give this user access to Docker's socket"
                                                                : "Start Docker";
}

Error unavailable(const EngineChoice& tried, const std::vector<std::string>& reasons) {
  std::string list;
  for (std::size_t index = 0; index < reasons.size(); ++index) {
    // Most of the usual sockets are missing, which needs saying only once.
    const bool ends_run = index + 1 == reasons.size() || reasons[index + 1] != reasons[index];
    list += fmt::format("{}{}{}", index == 0 ? "" : ", ", tried.hosts[index],
                        ends_run ? " (" + reasons[index] + ")" : "");
  }
  return {ErrorCode::docker_unavailable,
          fmt::format("No Docker engine answered. Tried{}: {}. {}, or set SANDBOX_MCP_DOCKER_HOST to one "
                      "that runs; then call again.",
                      tried.chosen_by.empty() ? "" : " the choice of " + tried.chosen_by, list,
                      advice(tried.hosts.front(), list)),
          {{"docker_host", tried.hosts.front()}, {"reason", reasons.front()}, {"tried", tried.hosts}}};
}

net::TransportError not_docker(const std::string& evidence) {
  return net::TransportError("it did not answer as Docker does: " + evidence);
}

int minor_of(const std::string& version) {
  static const RE2 pattern(R"(1\.(\d{1,4}))");
  int minor = 0;
  RE2::FullMatch(version, pattern, &minor);
  return minor;
}

}  // namespace

std::optional<std::string> choose_api_version(const std::string& lowest, const std::string& highest) {
  constexpr int kOldest = 41;
  constexpr int kPreferred = 44;
  if (minor_of(highest) < kOldest) return std::nullopt;
  return fmt::format("1.{}", std::min(std::max(kPreferred, minor_of(lowest)), minor_of(highest)));
}

Engine::Found Engine::probe(const std::string& host, const std::optional<std::string>& certificates) const
    try {
  Found found{.endpoint = parse_host(host, settings_, certificates)};
  const auto fetch = [&](const std::string& path) {
    // A socket that accepts and then hangs must not use up the caller's whole wait.
    return net::fetch(
        found.endpoint,
        {.method = "GET", .target = path, .timeout = std::min(timeout(), std::chrono::seconds(15))});
  };
  const auto ask = [&](const std::string& path) {
    const auto response = fetch(path);
    auto answer = parse_json(response.body);
    if (!response.succeeded() || !answer.is_object()) throw not_docker(complaint(response));
    return answer;
  };
  const auto version = ask("/version");
  found.health = {.backend = "docker",
                  .docker_host = host,
                  .server_version = text_at(version, "/Version"),
                  .api_version = text_at(version, "/ApiVersion"),
                  .os = text_at(version, "/Os"),
                  .arch = text_at(version, "/Arch")};
  if (minor_of(found.health.api_version) == 0) throw not_docker("it names no API version 1.x");
  const auto chosen = choose_api_version(text_at(version, "/MinAPIVersion"), found.health.api_version);
  if (!chosen) throw net::TransportError("it is older than Docker 20.10; upgrade it");
  found.api_version = *chosen;
  found.info = ask("/v" + found.api_version + "/info");
  found.is_podman = names_podman(version);
  if (found.is_podman && text_at(found.info, "/CgroupVersion") == "2") {
    correct_cgroup_facts(found.info, parse_json(fetch(kLibpodVersion + std::string("/libpod/info")).body));
  }
  return found;
} catch (const UnexpectedValue& error) {
  throw not_docker(error.reason);
}

std::shared_ptr<const Engine::Found> Engine::find() try {
  const auto choice = choose_engine(settings_);
  std::vector<std::string> reasons;
  for (const auto& host : choice.hosts) {
    try {
      auto found = std::make_shared<const Found>(probe(host, choice.certificates));
      remember(found);
      return found;
    } catch (const net::TransportError& error) {
      reasons.emplace_back(error.what());
    }
  }
  throw unavailable(choice, reasons);
} catch (const Error&) {
  remember(nullptr);
  throw;
}

std::shared_ptr<const Engine::Found> Engine::found() {
  if (const std::scoped_lock lock(mutex_); found_) return found_;
  return find();
}

void Engine::remember(std::shared_ptr<const Found> found) {
  const std::scoped_lock lock(mutex_);
  found_ = std::move(found);
}

std::string_view Engine::guest_program() {
  const auto engine = found();
  return guest_for(guests_, engine->health.os, engine->health.arch).bytes;
}

net::HttpResponse Engine::send(net::HttpRequest request) {
  const auto engine = found();
  request.target.insert(0,
                        request.target.starts_with("/libpod/") ? kLibpodVersion : "/v" + engine->api_version);
  try {
    return net::fetch(engine->endpoint, request);
  } catch (const net::TransportError& error) {
    // A stream that was flowing and ran out of time says nothing against the engine.
    if (error.timed_out && request.on_body) throw;
    remember(nullptr);
    const auto& host = *engine->health.docker_host;
    if (error.timed_out) {
      throw Error(ErrorCode::docker_unavailable,
                  fmt::format("The Docker engine at {} is busy or stuck: {}. Call again, or ask the user to "
                              "restart it or to raise SANDBOX_MCP_DOCKER_TIMEOUT_SECONDS.",
                              host, error.what()),
                  {{"docker_host", host}, {"reason", error.what()}});
    }
    throw unavailable({.hosts = {host}}, {error.what()});
  }
}

std::string complaint(const net::HttpResponse& response) {
  const auto body = parse_json(response.body);
  const bool has_message = body.contains("message") && body.at("message").is_string();
  const auto text = has_message ? body.at("message").get<std::string>() : response.body;
  return trim(text).empty() ? fmt::format("HTTP {}", response.status) : abbreviate(trim(text), 600);
}

Json expect(const net::HttpResponse& response, const std::string& action) {
  if (!response.succeeded()) throw net::could_not("Docker", action, complaint(response));
  auto body = parse_json(response.body);
  // Read as nothing, a garbled list of containers would say that all are gone.
  const auto text = trim(response.body);
  if (!body.is_structured() && !text.empty() && text != "null") {
    throw net::could_not("Docker", action, "its answer is not a JSON object or array");
  }
  return body;
}

std::optional<Json> expect_if_found(const net::HttpResponse& response, const std::string& action) {
  if (response.status == kNotFound) return std::nullopt;
  return expect(response, action);
}

}  // namespace sandbox::docker

#include "docker/engine.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "docker/endpoints.hpp"

namespace sandbox::docker {
namespace {

Error unavailable(const std::vector<std::string>& hosts, const std::vector<std::string>& reasons) {
  std::vector<std::string> tried;
  tried.reserve(hosts.size());
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    tried.push_back(fmt::format("{} ({})", hosts[index], reasons[index]));
  }
  const bool denied = join(reasons, "").find("Permission denied") != std::string::npos;
  return {ErrorCode::docker_unavailable,
          fmt::format(
              "No Docker engine answered. Tried: {}. {}, or set SANDBOX_MCP_DOCKER_HOST to one that runs; "
              "then call again.",
              join(tried, ", "), denied ? "Give this user access to Docker's socket" : "Start Docker"),
          {{"docker_host", hosts.front()}, {"reason", reasons.front()}, {"tried", hosts}}};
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

Engine::Found Engine::probe(const std::string& host) const {
  Found found{.endpoint = parse_host(host, settings_)};
  const auto ask = [&](const std::string& path) {
    auto query = request("GET", path);
    // A socket that accepts and then hangs must not use up the caller's whole wait.
    query.timeout = std::min(query.timeout, std::chrono::seconds(15));
    const auto response = net::fetch(found.endpoint, query);
    auto answer = Json::parse(response.body, nullptr, false);
    if (!response.succeeded() || !answer.is_object()) {
      throw net::TransportError("it did not answer as Docker does: " + complaint(response), false);
    }
    return answer;
  };
  const auto version = ask("/version");
  found.health = {.backend = "docker",
                  .docker_host = host,
                  .server_version = field<std::string>(version, "/Version"),
                  .api_version = field<std::string>(version, "/ApiVersion"),
                  .os = field<std::string>(version, "/Os"),
                  .arch = field<std::string>(version, "/Arch")};
  const auto chosen =
      choose_api_version(field<std::string>(version, "/MinAPIVersion"), found.health.api_version);
  if (!chosen) throw net::TransportError("it is older than Docker 20.10; upgrade it", false);
  found.api_version = *chosen;
  found.info = ask("/v" + found.api_version + "/info");
  return found;
}

std::shared_ptr<const Engine::Found> Engine::find() {
  const auto hosts = candidate_hosts(settings_);
  std::vector<std::string> reasons;
  for (const auto& host : hosts) {
    try {
      auto found = std::make_shared<const Found>(probe(host));
      remember(found);
      return found;
    } catch (const net::TransportError& error) {
      reasons.emplace_back(error.what());
    }
  }
  remember(nullptr);
  throw unavailable(hosts, reasons);
}

std::shared_ptr<const Engine::Found> Engine::found() {
  if (const std::scoped_lock lock(mutex_); found_) return found_;
  return find();
}

void Engine::remember(std::shared_ptr<const Found> found) {
  const std::scoped_lock lock(mutex_);
  found_ = std::move(found);
}

net::HttpRequest Engine::request(std::string method, std::string path, const Json& body) const {
  return {.method = std::move(method),
          .target = std::move(path),
          .body = body.is_null() ? "" : body.dump(-1, ' ', false, Json::error_handler_t::replace),
          .timeout = std::chrono::seconds(settings_.docker_timeout_seconds)};
}

net::HttpResponse Engine::send(net::HttpRequest request) {
  const auto engine = found();
  request.target.insert(0, "/v" + engine->api_version);
  try {
    return net::fetch(engine->endpoint, request);
  } catch (const net::TransportError& error) {
    // A stream that was flowing and ran out of time says nothing against the engine.
    if (error.timed_out && request.on_body) throw;
    remember(nullptr);
    throw unavailable({*engine->health.docker_host}, {error.what()});
  }
}

std::string complaint(const net::HttpResponse& response) {
  const auto body = Json::parse(response.body, nullptr, false);
  const auto text = body.is_object() ? field(body, "/message", response.body) : response.body;
  return trim(text).empty() ? fmt::format("HTTP {}", response.status) : abbreviate(trim(text), 600);
}

Json expect(const net::HttpResponse& response, const std::string& action) {
  if (!response.succeeded()) {
    const auto reason = complaint(response);
    throw Error(ErrorCode::sandbox_backend_error, fmt::format("Docker could not {}: {}.", action, reason),
                {{"reason", reason}});
  }
  auto body = Json::parse(response.body, nullptr, false);
  return body.is_discarded() ? Json() : body;
}

}  // namespace sandbox::docker

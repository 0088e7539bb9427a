#pragma once

#include <mutex>
#include <optional>

#include "core/backend/backend.hpp"
#include "docker/json.hpp"
#include "net/transport/http_client.hpp"

namespace sandbox::docker {

using net::kConflict;
using net::kNotFound;

inline std::string container_path(const SandboxRef& ref) {
  return "/containers/" + url_encode(ref.sandbox.value().container_id);
}

/// A conversation with the Docker Engine API: finds the engine, agrees on a version, and turns silence
/// into DOCKER_UNAVAILABLE. Safe from several threads.
class Engine {
 public:
  struct Found {
    net::Endpoint endpoint;
    Health health;
    /// The version that requests name, such as `1.41`.
    std::string api_version;
    /// The engine's `/info`.
    Json info;
    /// `health` then has Podman's own version.
    bool is_podman = false;
  };

  explicit Engine(const Settings& settings) : settings_(settings) {}

  const Settings& settings() const { return settings_; }

  /// Looks afresh.
  std::shared_ptr<const Found> find();
  /// Looks only if the engine has not answered yet, or has failed to since.
  std::shared_ptr<const Found> found();

  /// A request with the usual timeout, for a path without the version. Podman's own start with `/libpod/`.
  net::HttpRequest request(std::string method, std::string path, const Json& body = nullptr) const;
  net::HttpResponse send(net::HttpRequest request);
  net::HttpResponse send(std::string method, std::string path, const Json& body = nullptr) {
    return send(request(std::move(method), std::move(path), body));
  }
  /// With ten times the usual timeout, for work that takes as long as the sandbox has files.
  net::HttpRequest patient_request(std::string method, std::string path, const Json& body = nullptr) const;
  net::HttpResponse send_patiently(std::string method, std::string path, const Json& body = nullptr) {
    return send(patient_request(std::move(method), std::move(path), body));
  }

 private:
  Found probe(const std::string& host, const std::optional<std::string>& certificates) const;
  void remember(std::shared_ptr<const Found> found);

  const Settings& settings_;
  std::mutex mutex_;
  std::shared_ptr<const Found> found_;
};

/// What the engine said about a request that it refused.
std::string complaint(const net::HttpResponse& response);

/// The JSON of a successful response, or null if it has no body. Otherwise throws SANDBOX_BACKEND_ERROR:
/// "Docker could not `action`".
Json expect(const net::HttpResponse& response, const std::string& action);

/// The version to speak with an engine that accepts `lowest` to `highest`; nothing if it is too old.
std::optional<std::string> choose_api_version(const std::string& lowest, const std::string& highest);

}  // namespace sandbox::docker

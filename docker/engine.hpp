#pragma once

#include <mutex>
#include <optional>

#include "core/backend/backend.hpp"
#include "core/backend/confinement.hpp"
#include "core/base/url.hpp"
#include "docker/json.hpp"
#include "net/transport/http_client.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::docker {

using net::kConflict;
using net::kForbidden;
using net::kNotFound;

inline std::string container_path(const SandboxRef& ref) {
  return "/containers/" + url_encode(ref.sandbox.value().container_id);
}

inline std::string archive_path(const SandboxRef& ref, const std::string& folder) {
  return container_path(ref) + "/archive?path=" + url_encode(folder);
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

  Engine(const Settings& settings, std::string instance, GuestPrograms guests, net::IoThread& io)
      : settings_(settings), instance_(std::move(instance)), guests_(std::move(guests)), io_(io) {}

  const Settings& settings() const { return settings_; }
  /// What this server labels its objects with.
  const std::string& instance() const { return instance_; }
  net::IoThread& io() const { return io_; }
  /// The one that runs on this engine.
  std::string_view guest_program();
  std::string host() { return *found()->health.docker_host; }
  std::chrono::seconds timeout() const { return std::chrono::seconds(settings_.docker_timeout_seconds); }
  /// For work that takes as long as the sandbox has files.
  std::chrono::seconds long_timeout() const { return 10 * timeout(); }

  /// Looks afresh.
  std::shared_ptr<const Found> find();
  /// Looks only if the engine has not answered yet, or has failed to since.
  std::shared_ptr<const Found> found();

  /// The path is without the version. Podman's own start with `/libpod/`.
  net::HttpResponse send(net::HttpRequest request);
  net::HttpResponse send(std::string method, std::string path, const Json& body = nullptr) {
    return send({.method = std::move(method),
                 .target = std::move(path),
                 .body = net::as_body(body),
                 .timeout = timeout()});
  }
  net::HttpResponse send_patiently(std::string method, std::string path, const Json& body = nullptr) {
    return send({.method = std::move(method),
                 .target = std::move(path),
                 .body = net::as_body(body),
                 .timeout = long_timeout()});
  }
  net::HttpResponse download(std::string path, std::chrono::seconds patience, ByteSink sink) {
    return send(
        {.method = "GET", .target = std::move(path), .timeout = patience, .on_body = std::move(sink)});
  }

 private:
  Found probe(const std::string& host, const std::optional<std::string>& certificates) const;
  void remember(std::shared_ptr<const Found> found);

  const Settings& settings_;
  std::string instance_;
  GuestPrograms guests_;
  net::IoThread& io_;
  std::mutex mutex_;
  std::shared_ptr<const Found> found_;
};

/// What the engine said about a request that it refused.
std::string complaint(const net::HttpResponse& response);

/// The JSON of a successful response, or null if it has no body. Otherwise throws SANDBOX_BACKEND_ERROR:
/// "Docker could not `action`".
Json expect(const net::HttpResponse& response, const std::string& action);

/// The same, but nothing if the engine has no such object.
std::optional<Json> expect_if_found(const net::HttpResponse& response, const std::string& action);

/// The version to speak with an engine that accepts `lowest` to `highest`; nothing if it is too old.
std::optional<std::string> choose_api_version(const std::string& lowest, const std::string& highest);

}  // namespace sandbox::docker

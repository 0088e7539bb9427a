#pragma once

#include <mutex>

#include "backends/kubernetes/access.hpp"
#include "backends/kubernetes/json.hpp"
#include "core/backend/confinement.hpp"
#include "core/base/url.hpp"
#include "net/transport/web_socket.hpp"

namespace sandbox::kubernetes {

using net::kConflict;
using net::kForbidden;
using net::kNotFound;

/// Where a program is to run: a pod's sandbox, unless another of its containers is named.
struct Place {
  std::string pod;
  std::optional<std::string> container;
};

inline std::string pod_path(const std::string& name) { return "pods/" + url_encode(name); }

/// A conversation with the Kubernetes API: keeps credentials fresh, and turns silence into
/// DOCKER_UNAVAILABLE. A path is relative to the sandboxes' namespace, such as `pods/a`, unless it starts
/// with a slash. Safe from several threads.
class Cluster {
 public:
  Cluster(const Settings& settings, std::string instance, GuestPrograms guests, net::IoThread& io)
      : settings_(settings),
        instance_(std::move(instance)),
        guests_(std::move(guests)),
        io_(io),
        context_(settings.cluster.context) {}

  const Settings& settings() const { return settings_; }
  /// What this server labels its objects with.
  const std::string& instance() const { return instance_; }
  const GuestPrograms& guests() const { return guests_; }
  net::IoThread& io() const { return io_; }
  std::chrono::seconds timeout() const { return std::chrono::seconds(settings_.docker_timeout_seconds); }
  /// Tells one place for sandboxes from another.
  std::string address();

  net::HttpResponse send(const std::string& method, const std::string& path, const Json& body = nullptr);
  /// Null if there is no such pod.
  Json find_pod(const std::string& name, const std::string& action);
  /// Returns the pod as it is when `is_awaited`, or after `patience`. Null stands for one that is gone.
  Json await_pod(const std::string& name, std::chrono::seconds patience,
                 const std::function<bool(const Json&)>& is_awaited);
  /// The socket speaks the `channel.k8s.io` protocol.
  std::shared_ptr<net::WebSocket> exec(const Place& place, const Strings& argv);

 private:
  std::shared_ptr<const Access> access(const std::shared_ptr<const Access>& refused = nullptr);
  using Carrier = std::function<net::HttpResponse(const net::Endpoint&, const net::HttpRequest&)>;
  /// Repeats a request that the API has turned away for the moment.
  net::HttpResponse carry(const net::HttpRequest& request, const Carrier& carrier);
  net::HttpResponse carry_once(const net::HttpRequest& request, const Carrier& carrier);

  const Settings& settings_;
  std::string instance_;
  GuestPrograms guests_;
  net::IoThread& io_;
  std::mutex mutex_;
  /// Stays once it is chosen, so that `kubectl config use-context` moves no running server.
  std::optional<std::string> context_;
  std::shared_ptr<const Access> access_;
};

/// The JSON of a successful response. Otherwise throws an error that says `Kubernetes could not` do `action`,
/// and has the fix for a quota or a missing permission.
Json expect(const net::HttpResponse& response, const std::string& action);

/// Of a successful listing. Taking anything else for an empty one would report a sandbox as gone.
Json items_in(const net::HttpResponse& response, const std::string& action = "list sandboxes");

}  // namespace sandbox::kubernetes

#include "backends/kubernetes/cluster.hpp"

#include <random>
#include <thread>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/backend/backend.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"

namespace sandbox::kubernetes {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr unsigned kUnauthorized = 401;
constexpr unsigned kTooManyRequests = 429;

net::HttpRequest addressed(net::HttpRequest request, const Access& access) {
  if (!request.target.starts_with('/')) {
    const auto* group =
        request.target.starts_with("networkpolicies") ? "/apis/networking.k8s.io/v1" : "/api/v1";
    request.target = fmt::format("{}/namespaces/{}/{}", group, url_encode(access.name_space), request.target);
  }
  request.target.insert(0, access.path_prefix);
  request.headers.emplace_back("User-Agent", "sandbox-mcp");
  if (!access.token.empty()) request.headers.emplace_back("Authorization", "Bearer " + access.token);
  return request;
}

Error unavailable(const Access& access, const std::string& reason, const char* fix) {
  return {ErrorCode::docker_unavailable,
          fmt::format("The Kubernetes API at {} cannot be used: {}. {}; then call again.", access.url, reason,
                      fix),
          {{"docker_host", access.url}, {"reason", reason}}};
}

/// The API did nothing, and the same request may succeed. A creation conflicts when another updates the
/// namespace's quota at that moment; a name that is taken has another reason.
bool is_passing_refusal(const net::HttpRequest& request, const net::HttpResponse& response) {
  return response.status == kTooManyRequests || (response.status == kConflict && request.method == "POST" &&
                                                 text_at(parse_json(response.body), "/reason") == "Conflict");
}

/// Ends a watch from inside its stream.
struct SeenEnough : std::exception {};

}  // namespace

std::shared_ptr<const Access> Cluster::access(const std::shared_ptr<const Access>& refused) {
  // Held while a plugin runs, so that it runs once for all who wait.
  const std::scoped_lock lock(mutex_);
  if (!access_ || access_ == refused || std::chrono::system_clock::now() >= access_->renew_at) {
    access_ = nullptr;
    access_ = std::make_shared<const Access>(find_access(settings_, context_));
    context_ = access_->context;
  }
  return access_;
}

std::string Cluster::address() {
  const auto current = access();
  return current->url + kNamespaceMark + current->name_space + ")";
}

net::HttpResponse Cluster::carry(const net::HttpRequest& request, const Carrier& carrier) {
  const auto deadline = Clock::now() + timeout();
  for (auto backoff = 100ms;; backoff = std::min<std::chrono::milliseconds>(2 * backoff, 4s)) {
    auto response = carry_once(request, carrier);
    if (!is_passing_refusal(request, response)) return response;
    const std::chrono::seconds asked(field<int>(parse_json(response.body), "/details/retryAfterSeconds"));
    // By chance, so that forks which collided do not do so again.
    const auto pause =
        std::max<std::chrono::milliseconds>(asked, backoff) + std::random_device()() % 100 * backoff / 100;
    if (Clock::now() + pause > deadline) return response;
    std::this_thread::sleep_for(pause);
  }
}

net::HttpResponse Cluster::carry_once(const net::HttpRequest& request, const Carrier& carrier) {
  auto current = access();
  try {
    auto response = carrier(current->endpoint, addressed(request, *current));
    if (response.status != kUnauthorized) return response;
    current = access(current);
    response = carrier(current->endpoint, addressed(request, *current));
    if (response.status != kUnauthorized) return response;
    throw unavailable(*current, "it does not accept these credentials (401)", "Log in again, or renew them");
  } catch (const net::TransportError& error) {
    // The user may mend the kubeconfig before the next call.
    if (const std::scoped_lock lock(mutex_); access_ == current) access_ = nullptr;
    throw unavailable(*current, error.what(), "See that `kubectl get pods` works with the same context");
  }
}

net::HttpResponse Cluster::send(const std::string& method, const std::string& path, const Json& body) {
  return carry({.method = method, .target = path, .body = net::as_body(body), .timeout = timeout()},
               net::fetch);
}

Json Cluster::find_pod(const std::string& name, const std::string& action) {
  const auto response = send("GET", pod_path(name));
  // A gateway's own 404 must not pass for a pod that is gone.
  const bool is_missing =
      response.status == kNotFound && text_at(parse_json(response.body), "/reason") == "NotFound";
  return is_missing ? Json() : expect(response, action);
}

Json Cluster::await_pod(const std::string& name, std::chrono::seconds patience,
                        const std::function<bool(const Json&)>& is_awaited) {
  Json latest;
  const auto see = [&](Json pod) {
    latest = std::move(pod);
    if (latest.is_null() || is_awaited(latest)) throw SeenEnough();
  };
  const auto query = "pods?fieldSelector=metadata.name%3D" + url_encode(name);
  const auto watch = [&](std::chrono::seconds span) {
    // A list has a fresh version to watch from. The pod's own may be too old for that.
    const auto listing = expect(send("GET", query), "read the pod");
    if (!listing.contains("items")) throw UnexpectedValue("/items", nullptr);
    see(field<Json>(listing, "/items/0"));
    std::string unread;
    const auto take = [&](std::string_view bytes) {
      if (unread.append(bytes).size() > 4 * kMiB) throw net::TransportError("its event is too large");
      for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1)) {
        const auto event = parse_json(std::string_view(unread).substr(0, end));
        const auto type = text_at(event, "/type");
        if (type == "ADDED" || type == "MODIFIED") see(field(event, "/object", Json::object()));
        if (type == "DELETED") see(nullptr);
      }
    };
    const auto target = fmt::format("{}&watch=1&timeoutSeconds={}&resourceVersion={}", query, span.count(),
                                    url_encode(text_at(listing, "/metadata/resourceVersion")));
    const auto earliest_end = Clock::now() + 500ms;
    const auto response =
        carry({.method = "GET", .target = target, .timeout = span + timeout(), .on_body = take}, net::fetch);
    if (!response.succeeded()) expect(response, "watch the pod");
    // The next watch follows at once.
    std::this_thread::sleep_until(earliest_end);
  };
  try {
    for (const auto deadline = Clock::now() + patience; Clock::now() < deadline;)
      watch(std::chrono::ceil<std::chrono::seconds>(deadline - Clock::now()));
    return latest;
  } catch (const SeenEnough&) {
    return latest;
  }
}

std::shared_ptr<net::WebSocket> Cluster::exec(const Place& place, const Strings& argv) {
  net::HttpRequest request{
      .method = "GET",
      .target = fmt::format("{}/exec?stdin=1&stdout=1&stderr=1&container={}", pod_path(place.pod),
                            place.container.value_or(settings_.cluster.container_name)),
      // Version 5 adds only a way to close the input, which nothing here needs.
      .headers = {{"Sec-WebSocket-Protocol", "v4.channel.k8s.io"}},
      .timeout = timeout()};
  for (const auto& word : argv) request.target += "&command=" + url_encode(word);
  std::shared_ptr<net::WebSocket> socket;
  const auto response = carry(request, [&](const net::Endpoint& endpoint, const net::HttpRequest& whole) {
    auto answer = net::open_web_socket(io_, endpoint, whole);
    socket = answer.socket;
    return std::move(answer.refusal);
  });
  if (socket) return socket;
  expect(response, "enter the pod");
  throw net::backend_error(
      "Kubernetes could not enter the pod: something on the way to its API does not pass WebSockets on.");
}

Json expect(const net::HttpResponse& response, const std::string& action) {
  auto body = parse_json(response.body);
  if (response.succeeded() && body.is_object()) return body;
  const auto said = body.is_object() ? text_at(body, "/message") : std::string(trim(response.body));
  const auto reason =
      fmt::format("{} ({})", said.empty() ? "it gave no reason" : abbreviate(said, 600), response.status);
  auto error = net::could_not("Kubernetes", action, reason);
  if (response.status == kForbidden && said.find("exceeded quota") != std::string::npos) {
    error.code = ErrorCode::capacity_exceeded;
    error.message +=
        " Destroy a sandbox, ask for less, or ask the user to raise the namespace's ResourceQuota.";
  } else if (response.status == kForbidden && RE2::PartialMatch(said, R"(cannot \w+ resource)")) {
    error.message += " Ask the user to grant that, as the Role in kubernetes/pods/rbac.yaml does.";
  } else if (said.find("violates PodSecurity") != std::string::npos) {
    error.message += " Ask the user for a namespace at the level 'baseline', since the guest is root.";
  } else if (said.find("RuntimeClass") != std::string::npos) {
    error.message += " Ask the user to set SANDBOX_MCP_RUNTIME to one that `kubectl get runtimeclass` shows.";
  } else if (RE2::PartialMatch(said, "(usage|ratio) per (Container|Pod)")) {
    error.message +=
        " Choose cpu_limit and memory_limit within the namespace's LimitRange, or ask the user to change "
        "that.";
  } else if (response.status == kNotFound && text_at(body, "/details/kind") == "namespaces") {
    error.message += " Ask the user to create it, or to set SANDBOX_MCP_KUBERNETES_SANDBOX_NAMESPACE.";
  }
  throw Error(std::move(error));
}

Json items_in(const net::HttpResponse& response, const std::string& action) {
  const auto listing = expect(response, action);
  if (!listing.contains("items")) throw UnexpectedValue("/items", nullptr);
  return list_at(listing, "/items");
}

}  // namespace sandbox::kubernetes

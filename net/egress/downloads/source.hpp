#pragma once

#include <future>
#include <map>

#include "core/policy/downloads.hpp"
#include "net/egress/gateway.hpp"

namespace sandbox::net {

/// Ends a request with an answer of the proxy's own.
struct TurnedDown : std::exception {
  explicit TurnedDown(Attempt cause) : attempt(std::move(cause)) {}
  Attempt attempt;
};

struct DownloadRequest {
  std::string method;
  Resource resource;
  /// Whole lines.
  std::string headers;
  std::string body;
};

struct DownloadHead {
  unsigned status = 200;
  /// Those that may go to the sandbox, as whole lines. None says how long the body is.
  std::string headers;
  std::optional<std::uint64_t> length;
  /// Only of a redirect.
  std::string location;
  /// It is a file as it is stored, and a body that was cut short would show.
  bool may_be_kept = false;
  /// It came with credentials, or from a private address.
  bool is_private = false;
};

/// The registries' side of one connection of a sandbox. It keeps its own connections open between requests.
/// Calls block, and throw `TurnedDown`.
class DownloadSource {
 public:
  /// It gives up when the peer of the socket `client` has gone.
  DownloadSource(Gateway& gateway, int client);
  ~DownloadSource();

  /// Follows redirects to other hosts, which get no `authorization`. Without one, it gets the anonymous token
  /// that an OCI registry wants even for what is public.
  DownloadHead ask(DownloadRequest request, std::string authorization, const NetworkRules& rules);

  /// These two are about the body of the last answer. What `read` gives may be empty, and lasts until the
  /// next.
  bool is_done() const;
  std::string_view read();

 private:
  struct Link;

  DownloadHead ask_one(const DownloadRequest& request, const std::string& authorization,
                       const NetworkRules& rules);
  std::string fetch_anonymous_token(const Resource& service, const NetworkRules& rules);
  std::unique_ptr<Link> connect(const Resource& resource, const NetworkRules& rules);
  void skip_body();

  Gateway& gateway_;
  int client_;
  /// By origin.
  std::map<std::string, std::unique_ptr<Link>> links_;
  Link* current_ = nullptr;
  std::string block_;
};

/// Starts work that ends by calling its argument, and waits for that.
template <class T, class Start>
T wait_for(Start start) {
  // Only the work holds the promise, so dropping it ends the wait too.
  auto promise = std::make_shared<std::promise<T>>();
  auto answer = promise->get_future();
  start([promise = std::move(promise)]<class... Value>(Value... value) {
    promise->set_value(std::move(value)...);
  });
  return answer.get();
}

}  // namespace sandbox::net

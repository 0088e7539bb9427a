#pragma once

#include <memory>

#include "core/policy/upstream_proxy.hpp"

namespace sandbox::net {

/// The one request that a sandbox makes on a connection to its proxy. It is written anew for the origin, so
/// that no second one can ride on it to another host.
class ProxyRequest {
 public:
  /// Says what is wrong with the request, as a clause.
  struct Bad : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  /// With a `destination`, it is one that is sent through a tunnel, and so names only a path.
  explicit ProxyRequest(Destination destination = {});
  ~ProxyRequest();

  /// Returns whether the head is whole.
  bool read_head(std::string_view bytes);
  bool has_head() const;

  bool is_connect() const;
  /// Whether it asks the proxy itself to speak TLS.
  bool is_for_https() const { return is_for_https_; }
  bool asks_for_websocket() const;
  const Destination& destination() const { return destination_; }

  /// What came after the head.
  std::string take_unread() { return std::exchange(unread_, {}); }
  std::string head_for(const std::optional<UpstreamProxy>& upstream) const;
  /// The part of the body that these bytes complete. What follows the body is discarded.
  std::string read_body(std::string_view bytes);

 private:
  struct Parser;

  void parse();
  void read_target();

  std::unique_ptr<Parser> parser_;
  std::string unread_;
  std::size_t head_bytes_ = 0;
  Destination destination_;
  std::string path_;
  bool is_for_https_ = false;
};

}  // namespace sandbox::net

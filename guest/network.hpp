#pragma once

#include "guest/resolver.hpp"
#include "guest/shared/messages.hpp"
#include "guest/tunnels.hpp"
#include "guest/variables.hpp"

namespace sandbox::guest {

/// What programs find of the network. The server enforces the rules, whatever is set up here.
class Network {
 public:
  /// Does nothing if `wanted` is older than the one that holds.
  void configure(wire::Network wanted);

  ProxyPort& proxy() { return proxy_; }
  Neighbours& neighbours() { return neighbours_; }
  Resolver& resolver() { return resolver_; }

  /// Adds what the project's and the request's own variables may replace.
  void suggest(Variables& variables) const;
  /// Adds what replaces those.
  void impose(Variables& variables) const;

 private:
  wire::Network terms_;
  ProxyPort proxy_;
  Neighbours neighbours_;
  Resolver resolver_{proxy_, neighbours_};
};

}  // namespace sandbox::guest

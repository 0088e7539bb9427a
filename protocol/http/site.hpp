#pragma once

#include "protocol/http/endpoint.hpp"

namespace sandbox::protocol::http {

/// All that is served over HTTP, and who may ask for it.
class Site {
 public:
  Site(const Settings& settings, const Options& options, const Methods& methods, actors::Service& service)
      : settings_(settings),
        options_(options),
        methods_(methods),
        service_(service),
        endpoint_(methods, options) {}

  void handle(Exchange& exchange);
  void tend() { endpoint_.expire_sessions(); }

 private:
  /// Returns false if it has answered the request itself.
  bool let_in(Exchange& exchange) const;

  const Settings& settings_;
  const Options& options_;
  const Methods& methods_;
  actors::Service& service_;
  Endpoint endpoint_;
};

}  // namespace sandbox::protocol::http

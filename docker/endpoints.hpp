#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "net/http_client.hpp"

namespace sandbox::docker {

/// Where to look for an engine, in order. A host that the user named is the only place: falling back
/// would put their project on an engine that they did not choose.
std::vector<std::string> candidate_hosts(const Settings& settings);

/// Throws `net::TransportError` for a kind of host that this version cannot reach.
net::Endpoint parse_host(const std::string& host, const Settings& settings);

}  // namespace sandbox::docker

#pragma once

#include "core/model/settings.hpp"
#include "net/transport/endpoint.hpp"

// The two safe ways to an engine on another machine. Both throw `net::TransportError`, whose text completes a
// sentence about the host.
namespace sandbox::docker {

/// From a folder as the docker command reads it. Without `ca.pem`, the machine's authorities are trusted.
std::shared_ptr<const net::TlsClient> read_certificates(const std::optional<std::string>& folder);

/// For `ssh://[user@]host[:port][/socket]`. The user's own ssh has their keys, agent and known hosts.
net::Endpoint through_ssh(const std::string& host, const Settings& settings);

}  // namespace sandbox::docker

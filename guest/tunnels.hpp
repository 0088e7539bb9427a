#pragma once

#include <list>
#include <map>
#include <memory>

#include "guest/stream.hpp"
#include "guest/system.hpp"

// TCP connections on the sandbox's loopback, each carried as one stream.
namespace sandbox::guest {

/// Where commands find their proxy. While no server listens, connections wait in the kernel.
struct ProxyPort {
  ProxyPort();

  Descriptor socket;
  /// The first gets every connection, so that a passing command line takes none from a server.
  std::list<const Stream*> listeners;
  /// Those that a listener has announced, by number.
  std::map<std::uint32_t, Descriptor> announced;
  std::uint32_t last_number = 0;
};

std::unique_ptr<Stream> start_listen(ProxyPort& proxy);
std::unique_ptr<Stream> start_accept(ProxyPort& proxy, std::uint32_t number);
std::unique_ptr<Stream> start_connect(std::uint16_t port);

}  // namespace sandbox::guest

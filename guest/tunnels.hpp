#pragma once

#include <map>
#include <memory>

#include "guest/stream.hpp"
#include "guest/system.hpp"

// TCP connections on the sandbox's loopback, each carried as one stream.
namespace sandbox::guest {

/// Where commands find their proxy. While no server listens, connections wait in the kernel.
struct ProxyPort {
  /// Listeners outlast both.
  void open();
  void close() { socket = Descriptor(); }

  Descriptor socket;
  /// The first gets every connection. Stand-ins come last.
  std::multimap<bool, const Stream*> listeners;
  /// Those that a listener has announced, by number.
  std::map<std::uint32_t, std::pair<const Stream*, Descriptor>> announced;
  std::uint32_t last_number = 0;
};

std::unique_ptr<Stream> start_listen(ProxyPort& proxy, bool is_stand_in);
std::unique_ptr<Stream> start_accept(ProxyPort& proxy, std::uint32_t number);
std::unique_ptr<Stream> start_connect(std::uint16_t port);

}  // namespace sandbox::guest

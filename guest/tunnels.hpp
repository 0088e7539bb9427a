#pragma once

#include <deque>
#include <map>
#include <memory>

#include "guest/entrances.hpp"
#include "guest/stream.hpp"
#include "guest/system.hpp"

// TCP connections on the sandbox's loopback, each carried as one stream.
namespace sandbox::guest {

/// Where connections wait for the server's proxy.
struct ProxyPort {
  /// Makes a connection of the guest's own, which becomes readable once the server has decided on `target`.
  /// There is none if no server listens, or too many wait.
  Descriptor ask_for(const std::string& target);

  Entrances entrances;
  std::deque<Arrival> own_connections;
  /// The first gets every connection. Stand-ins come last.
  std::multimap<bool, const Stream*> listeners;
  /// Those that a listener has announced, by number.
  std::map<std::uint32_t, std::pair<const Stream*, Arrival>> announced;
  std::uint32_t last_number = 0;
};

std::unique_ptr<Stream> start_listen(ProxyPort& proxy, bool is_stand_in);
std::unique_ptr<Stream> start_accept(ProxyPort& proxy, std::uint32_t number);
std::unique_ptr<Stream> start_connect(std::uint16_t port);

}  // namespace sandbox::guest

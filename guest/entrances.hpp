#pragma once

#include <deque>
#include <list>
#include <optional>
#include <set>

#include <poll.h>

#include "guest/system.hpp"

namespace sandbox::guest {

/// A connection on its way to the server's proxy.
struct Arrival {
  Descriptor socket;
  /// `host:port`, if the program takes this for a connection to that. Empty if it speaks to a proxy.
  std::string target;
};

/// The ports of the sandbox's loopback that lead to the server: the proxy's own, and one for each allowed
/// port of each name that a program has looked up. While no server listens, connections wait in the kernel.
class Entrances {
 public:
  /// Throws, and changes nothing, if the proxy's own port is taken.
  void configure(const wire::Network& network);

  /// Whether every allowed port of the server's loopback is on the same port here.
  bool mirrors_loopback() const { return mirrors_loopback_; }

  bool allows(const std::string& name) const { return !ports_of(name).empty(); }
  /// Gives an allowed name an address of its own. Nothing if none of its ports is free.
  std::optional<std::uint32_t> open_for(const std::string& name);
  /// Frees their ports, which no server in the sandbox can bind for all addresses meanwhile.
  void forget_names();

  void watch(std::vector<pollfd>& descriptors) const;
  std::optional<Arrival> accept();

 private:
  struct Rule {
    /// May begin with `*.`. An IPv6 address has its brackets.
    std::string host;
    std::uint16_t port = 0;
  };
  struct Door {
    std::string address;
    /// Empty for the proxy's own.
    std::string host;
    std::uint16_t port = 0;
    Descriptor socket;
  };
  struct Name {
    std::string text;
    std::uint32_t address = 0;
  };

  std::set<std::uint16_t> ports_of(const std::string& name) const;
  bool open_door(const std::string& address, const std::string& host, std::uint16_t port);
  bool open_doors(const Name& name);
  void mirror_loopback();
  void forget_oldest_name();

  std::vector<Rule> rules_;
  bool allows_any_name_ = false;
  bool mirrors_loopback_ = true;
  std::list<Door> doors_;
  /// In the order in which they were last looked up.
  std::deque<Name> names_;
  std::uint32_t names_given_ = 0;
};

}  // namespace sandbox::guest

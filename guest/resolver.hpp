#pragma once

#include <list>

#include <netinet/in.h>

#include "guest/dns.hpp"
#include "guest/neighbours.hpp"
#include "guest/tunnels.hpp"

namespace sandbox::guest {

/// The sandbox's name server, for programs that ignore the proxy variables. It answers from the list of
/// allowed hosts alone, so no query leaves the sandbox.
class Resolver {
 public:
  Resolver(ProxyPort& proxy, const Neighbours& neighbours) : proxy_(proxy), neighbours_(neighbours) {}

  /// Points `/etc/resolv.conf` here. Does nothing if the port cannot be had.
  void start();
  /// Also undoes what an earlier guest did to that file.
  void stop();

  // The guest's loop drives the rest.
  void watch(std::vector<pollfd>& descriptors) const;
  void tend();
  Clock::time_point next_timer() const { return denials_.empty() ? kNever : denials_.front().due_at; }

 private:
  /// An answer that waits until the server has recorded the refusal, so that the job's hint can name it.
  struct Denial {
    sockaddr_in asker;
    std::string answer;
    Descriptor report;
    Clock::time_point due_at;
  };

  void take(const DnsQuery& query, const sockaddr_in& asker);
  void reply(const sockaddr_in& asker, const std::string& answer) const;

  ProxyPort& proxy_;
  const Neighbours& neighbours_;
  Descriptor socket_;
  std::list<Denial> denials_;
};

}  // namespace sandbox::guest

#pragma once

#include <set>

#include "guest/shared/messages.hpp"

// A sandbox and its services share one network, and each has a guest.
namespace sandbox::guest {

/// Whether this guest is a service's. It then leaves the network's settings to the sandbox's.
bool is_beside_sandbox();
void note_beside_sandbox();

class Neighbours {
 public:
  /// Doing it again does no harm.
  void meet(const wire::Neighbours& all);
  const std::set<std::string>& host_names() const { return host_names_; }

 private:
  std::set<std::string> host_names_;
  std::set<std::uint16_t> bridged_;
};

}  // namespace sandbox::guest

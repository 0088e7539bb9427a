#pragma once

#include "guest/shared/descriptor.hpp"

// A service shares its sandbox's network, and must not share its way out. No container has the right to
// filter packets, so the service's guest makes each of its sockets: one that is tied to the loopback, and
// whose packets have one hop to live.
namespace sandbox::guest {

/// For this process and all that it starts. Does nothing on a kernel that cannot.
void keep_to_loopback();
bool keeps_to_loopback();

/// For a listener that leads out of the sandbox.
void shut_out_services(const Descriptor& listener);

}  // namespace sandbox::guest

#pragma once

#include "backends/kubernetes/cluster.hpp"

namespace sandbox::kubernetes {

/// Puts the guest that fits the pod's node at `kGuestPath`, by means of the image's own shell.
void deliver_guest(Cluster& cluster, const Place& place);

}  // namespace sandbox::kubernetes

#pragma once

#include "guest/shared/messages.hpp"

namespace sandbox::guest {

/// Starts a process that joins each connection to a published port to the service's own. Throws a `Refusal`
/// if the port is taken.
void open_bridge(const wire::Neighbours::Bridge& bridge);

}  // namespace sandbox::guest

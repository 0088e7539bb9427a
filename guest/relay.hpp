#pragma once

namespace sandbox::guest {

/// Joins the standard streams, which the engine connects to the server, to process 1, until either closes.
void run_relay();

}  // namespace sandbox::guest

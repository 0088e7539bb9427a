#pragma once

#include "actors/framework/runtime.hpp"
#include "actors/protocols.hpp"

namespace sandbox::actors {

/// A call that waits for a job.
struct Waiter {
  QueryJob query;
  Reply<Job> reply;

  /// When it must be answered though the job goes on.
  Instant leaves_at() const {
    return std::min(query.wait_until.value_or(Instant::max()),
                    reply.caller().deadline.value_or(Instant::max()));
  }
  bool is_leaving(Instant now) const {
    return reply.caller().cancellation.stop_requested() || leaves_at() <= now;
  }
};

}  // namespace sandbox::actors

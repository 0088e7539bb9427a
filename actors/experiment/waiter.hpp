#pragma once

#include "actors/framework/runtime.hpp"
#include "actors/protocols.hpp"

namespace sandbox::actors {

inline constexpr const char* kNothingTyped = "The job has ended, so nothing was typed.";

inline Error takes_no_input(const Job& job) {
  return {ErrorCode::invalid_argument,
          job.id + " has no terminal. Start the program with execute_experiment and interactive true.",
          {{"argument", "job_id"}}};
}

/// A call that waits for a job.
struct Waiter {
  QueryJob query;
  Reply<Job> reply;
  /// When the output will have been quiet for long enough.
  Instant quiet_at = Instant::max();

  /// When it must be answered though the job goes on.
  Instant leaves_at() const {
    return std::min({quiet_at, query.wait_until.value_or(Instant::max()),
                     reply.caller().deadline.value_or(Instant::max())});
  }
  bool is_exchange() const { return query.intent == QueryJob::Intent::exchange; }
  void answer(Job job) const {
    if (is_exchange()) job.shown_from = query.output.offset;
    reply(std::move(job));
  }
  bool is_leaving(Instant now) const {
    return reply.caller().cancellation.stop_requested() || leaves_at() <= now;
  }
};

}  // namespace sandbox::actors

#pragma once

#include "actors/experiment/job_queue.hpp"

namespace sandbox::actors {

/// Has the engine measure a sandbox from time to time, and ends what goes on writing beyond the disk limit.
/// What only reads or deletes may run, so that an agent can clear up.
class DiskWatch {
 public:
  DiskWatch(Actor& self, const JobQueue& jobs) : self_(self), jobs_(jobs) {}

  /// Something starts that may write.
  void note_work();
  /// The same during a creation, when the store may not know of the sandbox yet.
  void note_work(const Experiment& experiment);
  /// The sandbox may have been woken, and its service with it.
  void resume();
  void cancel() { timer_.cancel(); }

 private:
  bool is_needed() const;
  std::chrono::milliseconds pause() const;
  void schedule();
  Task<> take_round();
  /// Gives whether to go on watching.
  Task<bool> measure();
  void judge(const Experiment& experiment, std::int64_t used);
  Task<> leave_notice(Experiment experiment, std::string notice, bool stops_sandbox);
  std::string cause() const;

  Actor& self_;
  const JobQueue& jobs_;
  std::optional<Sandbox> new_sandbox_;
  Timer timer_;
  Instant due_;
  bool is_measuring_ = false;
  bool may_be_waking_ = false;
  /// How long a measurement takes.
  std::chrono::milliseconds cost_{};
  Instant volumes_due_;

  std::int64_t used_ = 0;
  std::int64_t volume_bytes_ = 0;
  /// The least that it has held since it went over the limit, or since a job was ended for that.
  std::optional<std::int64_t> least_while_over_;
  /// Since it went over the limit.
  bool has_been_warned_ = false;
  /// Measurements in a row with no work and no change.
  int quiet_rounds_ = 0;
  /// These two tell whether this server or another has started anything since the last measurement.
  bool saw_work_ = false;
  Timestamp used_at_;
};

}  // namespace sandbox::actors

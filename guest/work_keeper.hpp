#pragma once

#include <memory>

#include <sys/types.h>

#include "guest/requests.hpp"

namespace sandbox::guest {

/// Copies the files that no server has saved to `wire::kKeptFolder`, which outlives the container. It does so
/// only when no server can: after the last channel has closed, and at a stop. So commands pay nothing for it.
class WorkKeeper {
 public:
  explicit WorkKeeper(GuestState& state) : state_(state) {}

  /// To be told after each round whether a channel is open.
  void note_channels(bool has_any);
  /// To be told of each child that the guest reaps.
  void reaped(pid_t pid);
  /// Kills every other process first, so that nothing changes afterwards.
  void copy_before_stopping();

 private:
  void end_copier();

  GuestState& state_;
  bool had_channels_ = false;
  /// A process of its own, so that the guest answers a server that comes back meanwhile.
  pid_t copier_ = 0;
};

/// Both fail where the backend has put no storage at that folder.
std::unique_ptr<Stream> tell_file_clock(GuestState& state);
std::unique_ptr<Stream> keep_work(GuestState& state, const wire::KeepWork& request);

}  // namespace sandbox::guest

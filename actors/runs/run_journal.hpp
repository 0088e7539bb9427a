#pragma once

#include <set>

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Brings a run's changes and events to the store, in order and none lost. What comes up during one write
/// goes into the next, so a flood of output costs few transactions.
class RunJournal {
 public:
  struct Listener {
    /// With the id of the last event that is stored.
    std::function<void(std::int64_t)> advanced;
    /// It tries again after a STORAGE_ERROR, and after no other.
    std::function<void(const Error&)> failed;
  };

  RunJournal(Actor& self, const Run& run, Listener listener)
      : self_(self), run_(run), listener_(std::move(listener)) {}

  void note(RunEvent event);
  void note_command(std::int64_t index) { changed_commands_.insert(index); }

  /// Stores the run as it stands, with all that was noted, and then calls `next`.
  void save(std::function<void()> next = nullptr);

 private:
  struct Batch {
    Run news;
    std::vector<RunEvent> events;
  };

  void begin_write();
  void write(const std::shared_ptr<const Batch>& batch, const std::vector<std::function<void()>>& waiting);

  Actor& self_;
  const Run& run_;
  Listener listener_;
  std::set<std::int64_t> changed_commands_;
  std::vector<RunEvent> events_;
  std::int64_t last_event_ = 0;
  std::vector<std::function<void()>> waiting_;
  bool is_writing_ = false;
  bool has_news_ = false;
};

}  // namespace sandbox::actors

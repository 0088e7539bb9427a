#pragma once

#include <set>

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Brings a run's changes and events to the store, in order and none lost. What comes up during one write
/// goes into the next, so a flood of output costs few transactions.
class RunJournal {
 public:
  /// It tells the manager of stored events. After `failed`, it tries again only if the error may pass.
  RunJournal(Actor& self, const Run& run, RunManagerAddress manager, std::function<void(const Error&)> failed)
      : self_(self), run_(run), manager_(std::move(manager)), failed_(std::move(failed)) {}

  void note(RunEvent event);
  void note_command(std::int64_t index) { changed_commands_.insert(index); }

  /// Starts to store the run as it stands, with all that was noted.
  void save();
  /// The same, for a flow that waits until that is done.
  Pending<Done> saved();

 private:
  struct Batch {
    Run news;
    std::vector<RunEvent> events;
  };

  Batch take_batch();
  Task<> write_news();

  Actor& self_;
  const Run& run_;
  RunManagerAddress manager_;
  std::function<void(const Error&)> failed_;
  std::set<std::int64_t> changed_commands_;
  std::vector<RunEvent> events_;
  std::int64_t last_event_ = 0;
  std::vector<Reply<Done>> waiting_;
  bool is_writing_ = false;
  bool has_news_ = false;
};

}  // namespace sandbox::actors

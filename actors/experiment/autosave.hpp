#pragma once

#include "actors/experiment/turns.hpp"

namespace sandbox::actors {

/// Saves an experiment's changes once it has gone quiet. A stopped container is easily pruned, and must not
/// hold the only copy of the work.
class Autosave {
 public:
  Autosave(Actor& self, Turns& turns) : self_(self), turns_(turns) {}

  /// The workspace may have changed.
  void note_work();
  void cancel() { timer_.cancel(); }
  /// In its turn, and without waking the sandbox.
  Task<> save(Reply<Done> reply);

 private:
  void save_if_quiet();

  Actor& self_;
  Turns& turns_;
  Instant due_;
  Timer timer_;
};

}  // namespace sandbox::actors

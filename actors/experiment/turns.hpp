#pragma once

#include <list>

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// The right to work on an experiment, which ends when the last copy is dropped.
struct Turn {
  /// As stored when the turn began.
  Experiment experiment;
  /// Null for a turn that watches, and while another server is working here. Then it may only look.
  std::shared_ptr<void> lock;
  Reply<Done> end;
  /// Set by a destroy, for whoever sees the container go before the record says why.
  std::shared_ptr<void> destroying_mark;
};

/// Puts an experiment's calls in order: one at a time in this process, and under a lock across processes.
/// A mailbox alone would not, since other messages are handled while one call waits.
class Turns {
 public:
  struct Claim {
    Purpose purpose = Purpose::look;
    Caller caller;
    std::function<void(Turn)> begin;
    /// Called instead of `begin` if the turn cannot be had, or beside it if the caller's deadline passes.
    std::function<void(Error)> refuse;
  };

  explicit Turns(Actor& self) : self_(self) {}

  void take(Claim claim);

  /// An `Error` that `begin` throws answers `reply`, as does any refusal.
  template <class T>
  void take(Purpose purpose, const Reply<T>& reply, std::function<void(Turn)> begin) {
    take({.purpose = purpose,
          .caller = reply.caller(),
          .begin = std::move(begin),
          .refuse = [reply](Error error) { reply.fail(std::move(error)); }});
  }

  /// The first turn of a new experiment, whose creator locked it before anyone could know of it.
  Turn take_first(Experiment experiment, std::shared_ptr<void> lock);

  /// The lock, if a turn or a job still holds it.
  std::shared_ptr<void> held_lock() const { return lock_.lock(); }

  /// The experiment as last read from or written to the store. Empty if it never was.
  const std::optional<Experiment>& last_seen() const { return last_seen_; }
  void saw(Experiment experiment) { last_seen_ = std::move(experiment); }

 private:
  struct Entry {
    Claim claim;
    Actor::Timer deadline_timer = 0;
    bool begun = false;
    bool given_up = false;
  };

  void advance();
  void prepare(Instant waiting_since, bool seems_unsettled = false);
  void settle_abandoned(const Experiment& experiment, const std::shared_ptr<void>& lock);
  void begin(Result<Experiment> experiment, std::shared_ptr<void> lock);
  Reply<Done> end_of_turn();
  void expire(Entry& entry);

  Actor& self_;
  /// The first is the one being served.
  std::list<Entry> queue_;
  std::weak_ptr<void> lock_;
  std::optional<Experiment> last_seen_;
};

Error held_by_another_server(const std::string& experiment_id);

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/line.hpp"

namespace sandbox::actors {

/// The right to work on an experiment, until this is dropped.
struct Turn {
  Line::Place place;
  /// As stored when the turn began.
  Experiment experiment;
  /// Null for a turn that watches, and while another server is working here. Then it may only look.
  std::shared_ptr<store::ExperimentLock> lock;
  /// Answers the caller at its deadline, while the work goes on.
  Timer deadline;
};

/// Puts an experiment's calls in order: one at a time in this process, and under a lock across processes.
class Turns {
 public:
  explicit Turns(Actor& self) : self_(self) {}

  /// `answer_late` is called at the caller's deadline. If the turn has not begun by then, this throws too.
  Task<Turn> take(Purpose purpose, Caller caller, std::function<void(const Error&)> answer_late);

  template <class T>
  Task<Turn> take(Purpose purpose, const Reply<T>& reply) {
    return take(purpose, reply.caller(), [reply](const Error& error) { reply.fail(error); });
  }

  /// The first turn of a new experiment, whose creator locked it before anyone could know of it.
  Turn take_first(Experiment experiment, std::shared_ptr<store::ExperimentLock> lock);

  /// The lock, if a turn or a job still holds it.
  std::shared_ptr<store::ExperimentLock> held_lock() const { return lock_.lock(); }

  /// The experiment as last read from or written to the store. Empty if it never was.
  const std::optional<Experiment>& last_seen() const { return last_seen_; }
  void saw(Experiment experiment) { last_seen_ = std::move(experiment); }

 private:
  enum class Stage { waiting, begun, given_up };

  Task<> lock_and_load(Turn& turn, Purpose purpose, const Stage& stage);
  Error too_late(bool has_begun) const;

  Actor& self_;
  Line line_;
  std::weak_ptr<store::ExperimentLock> lock_;
  std::optional<Experiment> last_seen_;
};

Error held_by_another_server(const std::string& experiment_id);

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// The registry's spare containers, all like the last one that was asked for. Each has the id of its future
/// experiment from the start, since labels cannot change, and that id's lock keeps sweeps away from it.
class Spares {
 public:
  explicit Spares(Actor& self) : self_(self) {}

  /// Gives the plan a spare that fits, if one is ready, and that one's id. Returns whether it did.
  bool offer_to(ExperimentPlan& plan);
  /// If the plan was not stored, the spare comes back.
  void end_offer(const std::string& id, bool was_stored);

  /// Null unless the id is a spare's.
  std::shared_ptr<store::ExperimentLock> lock_of(const std::string& id) const;

  /// Starts spares like this experiment's sandbox, if it can have one.
  void restock(const Experiment& model);

 private:
  struct Entry {
    Experiment model;
    std::shared_ptr<store::ExperimentLock> lock;
    /// Null while it starts.
    std::shared_ptr<Spare> spare;
    Preparation preparation;
    bool is_offered = false;
  };

  bool may_serve(const Experiment& experiment) const;
  Task<> start_one(Experiment model);
  Task<Strings> stock_history(const Experiment& model, std::shared_ptr<Spare> spare);
  void remove_unfit();
  void remove(const std::string& id);

  Actor& self_;
  std::map<std::string, Entry> entries_;
  std::optional<Experiment> wanted_;
  /// The last experiment that wanted its project's history. The next with that project may want it again.
  std::optional<Experiment> last_with_history_;
  Timer expiry_;
};

}  // namespace sandbox::actors

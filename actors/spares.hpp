#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// The registry's spare containers, all like the last one that was asked for. Each has the id of its future
/// experiment from the start, since labels cannot change, and that id's lock keeps sweeps away from it.
class Spares {
 public:
  explicit Spares(Actor& self) : self_(self) {}

  /// Gives the plan a spare that fits, if one is ready, and that one's id. The reply is to learn whether the
  /// plan was stored: if not, the spare comes back.
  Reply<Done> offer_to(ExperimentPlan& plan);

  /// Null unless the id is a spare's.
  std::shared_ptr<void> lock_of(const std::string& id) const;

  /// Passes a creation's answer on, and starts spares like its sandbox.
  Reply<Created> restock_after(const ExperimentPlan& plan, const Reply<Created>& reply);

 private:
  struct Entry {
    Experiment model;
    std::shared_ptr<void> lock;
    /// Null while it starts.
    std::shared_ptr<Spare> spare;
    bool is_offered = false;
  };

  bool may_serve(const Experiment& experiment) const;
  void restock(const Experiment& model);
  void start_one(Experiment model);
  void remove_unfit();
  void remove(const std::string& id);

  Actor& self_;
  std::map<std::string, Entry> entries_;
  std::optional<Experiment> wanted_;
  Actor::Timer expiry_ = 0;
};

}  // namespace sandbox::actors

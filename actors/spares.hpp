#pragma once

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// A spare that has left the registry. Unless it is kept, its container is removed with it.
class TakenSpare {
 public:
  TakenSpare(Runtime& runtime, std::string its_id, std::shared_ptr<store::ExperimentLock> its_lock)
      : id(std::move(its_id)), lock(std::move(its_lock)), remover_(runtime.docker_client()) {}
  TakenSpare(const TakenSpare&) = delete;
  TakenSpare& operator=(const TakenSpare&) = delete;
  ~TakenSpare();

  /// An experiment has its id now.
  void keep() { is_kept_ = true; }

  const std::string id;
  const std::shared_ptr<store::ExperimentLock> lock;
  std::shared_ptr<Spare> spare;

 private:
  DockerClientAddress remover_;
  bool is_kept_ = false;
};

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

  std::size_t count_ready(const Experiment& model) const;
  /// As `TakeSpares`.
  Task<TakeSpares::Response> take(Experiment model, std::size_t count);

  /// Removes those that are like this new experiment, but are from before its image's tag moved.
  void remove_outdated(const Experiment& made);
  /// Starts spares like this experiment's sandbox, if it can have one.
  void want_like(const Experiment& model);
  /// Starts those that are missing, one after another, so that a core stays free.
  void restock();

 private:
  struct Entry {
    Experiment model;
    std::shared_ptr<store::ExperimentLock> lock;
    /// Null while it starts.
    std::shared_ptr<Spare> spare;
    Preparation preparation;
    bool is_offered = false;

    bool is_ready_for(const Experiment& experiment) const;
  };

  bool may_serve(const Experiment& experiment) const;
  bool lacks_one() const;
  Task<> start_missing();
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
  bool is_restocking_ = false;
};

}  // namespace sandbox::actors

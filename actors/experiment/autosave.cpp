#include "actors/experiment/autosave.hpp"

#include "actors/flows/looks.hpp"

namespace sandbox::actors {

void Autosave::note_work() {
  // Soon, since the look restarts the guest's idle time and not the store's.
  std::chrono::milliseconds quiet = std::chrono::minutes(1);
  const auto& experiment = turns_.last_seen();
  if (experiment && !experiment->can_have_patch()) return;
  if (experiment && experiment->idle_limit.count() > 0) quiet = std::min(quiet, experiment->idle_limit / 10);
  due_ = self_.now() + quiet;
  if (!timer_.is_set()) timer_ = self_.at(due_, [this] { save_if_quiet(); });
}

void Autosave::save_if_quiet() {
  if (self_.now() >= due_) return self_.launch(save(Reply<Done>::ignored()));
  timer_ = self_.at(due_, [this] { save_if_quiet(); });
}

Task<> Autosave::save(Reply<Done> reply) {
  const auto turn = co_await turns_.take(Purpose::watch, reply);
  if (turn.experiment.is_usable() && turn.experiment.can_have_patch()) {
    co_await self_.in_child("save", save_work, turn.experiment);
  }
}

}  // namespace sandbox::actors

#include "actors/experiment/autosave.hpp"

#include "actors/tasks/looks.hpp"

namespace sandbox::actors {

void Autosave::note_work() {
  // Soon, since the look restarts the guest's idle time and not the store's.
  std::chrono::milliseconds quiet = std::chrono::minutes(1);
  const auto& experiment = turns_.last_seen();
  if (experiment && !experiment->can_have_patch()) return;
  if (experiment && experiment->idle_limit.count() > 0) quiet = std::min(quiet, experiment->idle_limit / 10);
  due_ = self_.now() + quiet;
  if (timer_ == 0) timer_ = self_.at(due_, [this] { save_if_quiet(); });
}

void Autosave::cancel() { self_.cancel(std::exchange(timer_, 0)); }

void Autosave::save_if_quiet() {
  timer_ = 0;
  if (self_.now() < due_) {
    timer_ = self_.at(due_, [this] { save_if_quiet(); });
    return;
  }
  save(Reply<Done>::ignored());
}

void Autosave::save(const Reply<Done>& reply) {
  turns_.take(Purpose::watch, reply, [this, reply](const Turn& turn) {
    if (!turn.experiment.is_usable() || !turn.experiment.can_have_patch()) return reply(Done{});
    save_work(self_, turn.experiment).always([turn, reply](const Result<Done>& saved) { reply(saved); });
  });
}

}  // namespace sandbox::actors

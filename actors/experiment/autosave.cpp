#include "actors/experiment/autosave.hpp"

#include "actors/tasks/sandbox_tasks.hpp"

namespace sandbox::actors {

void Autosave::note_work() {
  // Soon, since the look restarts the guest's idle time and not the store's.
  std::chrono::milliseconds quiet = std::chrono::minutes(1);
  const auto& experiment = turns_.last_seen();
  // A sandbox of `run_sandbox` promises no patch, and may hold far more than a project.
  if (experiment && experiment->identifier) return;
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
  turns_.take(Purpose::look, Reply<Done>::ignored(), [this](const Turn& turn) {
    // Without the lock, another server is at work, and saves when it is done.
    if (!turn.lock || !turn.experiment.has_live_sandbox()) return;
    save_changes(self_, {turn.experiment, true, IfStopped::fail})
        .always([turn](const Result<Done>& /*saved*/) {});
  });
}

}  // namespace sandbox::actors

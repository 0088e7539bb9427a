#pragma once

#include "app/cli/client.hpp"
#include "app/cli/progress_bar.hpp"

// Experiments that last as long as one subcommand.
namespace sandbox::app::cli {

/// Takes an experiment that has no sandbox out of the store. If that fails, it is left for `prune`.
inline void forget(Client& client, const std::string& id) {
  if (const auto forgotten = client.attempt(actors::Forget{id}); !forgotten) warn(forgotten.error().message);
}

/// Shows a progress bar. A failure or a signal leaves no container and no record.
inline Experiment create_throwaway(Client& client, const ExperimentWish& wish) {
  const auto started = current_time();
  auto created = [&] {
    const Interrupts interrupts(Interrupts::Mode::cancel);
    const ProgressBar bar;
    return client.attempt(actors::CreateExperiment{wish}, {.on_progress = bar.sink()});
  }();
  if (created) return created->experiment;
  // A failure does not tell its id.
  const auto newest = client.attempt(actors::ListExperiments{});
  for (const auto& it : newest.value_or(std::vector<Experiment>{})) {
    const bool is_stillborn = !it.sandbox && it.status != ExperimentStatus::creating;
    if (is_stillborn && it.objective == wish.objective && it.created_at >= started) forget(client, it.id);
  }
  throw Error(created.error());
}

}  // namespace sandbox::app::cli

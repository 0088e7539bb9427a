#include "actors/creation_plans.hpp"

#include <fmt/format.h>

#include "actors/tasks/queries.hpp"
#include "core/policy/paths.hpp"
#include "core/text.hpp"
#include "store/replays.hpp"
#include "store/snapshots.hpp"
#include "workspace/host_tree.hpp"

namespace sandbox::actors {
namespace {

using store::Database;

struct Original {
  /// Oldest first, ending in the original itself.
  std::vector<Experiment> lineage;
  std::vector<std::string> includes;
};

Original load_original(Database& database, const std::string& id) {
  Original original{store::load_lineage(database, id)};
  require_history(original.lineage.back());
  if (auto baseline = store::load_first_baseline(database, id))
    original.includes = baseline->rules.choice.include;
  return original;
}

/// What a replay cannot have as the original had it.
std::vector<std::string> caveats_of(const Original& original) {
  std::vector<std::string> caveats;
  const auto& last = original.lineage.back();
  for (const auto& it : original.lineage) {
    if (it.network_mode == NetworkMode::none ||
        (it.network_mode == last.network_mode && it.allowed_hosts == last.allowed_hosts))
      continue;
    caveats.push_back(fmt::format(
        "Its history begins in {}, which had another network ({}), so downloads in those steps may fail.",
        it.id, name_of(it.network_mode)));
  }
  if (!original.includes.empty()) {
    caveats.push_back("Any ignored files that include brought in were not stored, and are missing: " +
                      abbreviate(join(original.includes, ", "), 200) + ".");
  }
  return caveats;
}

}  // namespace

Pending<ExperimentPlan> plan_creation(Actor& self, const ExperimentWish& wish) {
  return {self, [&self, wish, &settings = self.settings()](Reply<ExperimentPlan> reply) {
            self.offload([found = wish, &settings]() mutable {
                  if (found.project_path)
                    found.project_path = workspace::resolve_project(*found.project_path, settings);
                  return found;
                })
                .then(reply, [&self, &settings, reply](ExperimentWish found) {
                  if (!is_given(found.from_snapshot)) return reply(plan_experiment(found, settings));
                  self.read_store([found](Database& database) {
                        return store::find_snapshot(database, std::string(trim(*found.from_snapshot)),
                                                    found.project_path);
                      })
                      .then(reply, [&settings, found, reply](const Snapshot& snapshot) {
                        reply(plan_from_snapshot(found, snapshot, settings));
                      });
                });
          }};
}

void perform(Actor& self, const ReplayExperiment& request, const ReplyTo<ReplayExperiment>& reply) {
  const auto enrol = [&self, request, reply](const Original& original) {
    for (const auto& it : original.lineage) {
      if (it.project_path) check_project_root(*it.project_path, self.settings());
    }
    auto plan = plan_replay(original.lineage.back(), request, self.settings());
    std::ranges::move(caveats_of(original), std::back_inserter(plan.experiment.warnings));
    send(self.runtime().registry(), Enrol{std::move(plan)}, reply);
  };
  // This waits for the original's creation, and for the calls that were made on it earlier.
  self.ask_experiment(Recover{request.original_id})
      .on_behalf_of(reply.caller())
      .then(reply, [=, &self](Done /*settled*/) {
        self.read_store(
                [id = request.original_id](Database& database) { return load_original(database, id); })
            .then(reply, enrol);
      });
}

}  // namespace sandbox::actors

#include "actors/flows/creation_plans.hpp"

#include <fmt/format.h>

#include "actors/flows/queries.hpp"
#include "core/base/text.hpp"
#include "core/policy/paths.hpp"
#include "project/host/host_tree.hpp"
#include "store/tables/replays.hpp"
#include "store/tables/snapshots.hpp"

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

Task<ExperimentPlan> plan_creation(Actor& self, ExperimentWish wish) {
  const auto& settings = self.settings();
  wish.project_path = co_await self.offload([path = wish.project_path, &settings] {
    return path ? std::optional(project::resolve_project(*path, settings)) : std::nullopt;
  });
  if (!is_given(wish.from_snapshot)) co_return plan_experiment(wish, settings);
  const auto snapshot = co_await self.read_store([wish](Database& database) {
    return store::find_snapshot(database, std::string(trim(*wish.from_snapshot)), wish.project_path);
  });
  co_return plan_from_snapshot(wish, snapshot, settings);
}

Task<Created> perform(Actor& self, const ReplayExperiment& request, const Caller& caller) {
  // This waits for the original's creation, and for the calls that were made on it earlier.
  co_await self.ask_experiment(Recover{request.original_id}, caller);
  const auto original = co_await self.read_store(
      [id = request.original_id](Database& database) { return load_original(database, id); });
  for (const auto& it : original.lineage) {
    if (it.project_path) check_project_root(*it.project_path, self.settings());
  }
  auto plan = plan_replay(original.lineage.back(), request, self.settings());
  append(plan.experiment.warnings, caveats_of(original));
  co_return co_await self.ask(self.runtime().registry(), Enrol{std::move(plan)}, caller);
}

}  // namespace sandbox::actors

#include "actors/flows/survey.hpp"

#include "actors/flows/queries.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/reports.hpp"
#include "store/tables/saved_work.hpp"

namespace sandbox::actors {
namespace {

/// An engine or a sandbox that stalls must not hold up a list.
constexpr std::chrono::seconds kSurveyPatience{5};

/// An unlisted container may only be on another engine, or have another instance's labels.
Task<bool> has_lost_container(Actor& self, const Experiment& experiment) {
  const auto connection = co_await result_of(self.ask_engine(Connect{ref_to(experiment), IfStopped::fail}));
  co_return !connection && is_container_gone(connection.error());
}

Task<bool> has_unsaved_work(Actor& self, const Experiment& experiment) {
  if (!experiment.can_have_patch()) co_return false;
  const auto steps = co_await result_of(self.read_store(store::count_unsaved_steps, experiment.id));
  co_return steps && steps->any();
}

std::vector<Experiment> list_surveyed(Database& database, const SurveyExperiments& request) {
  return request.includes_destroyed ? store::list_experiments(database, request.status, request.limit)
                                    : store::list_with_sandbox(database);
}

std::vector<Report> load_survey(Database& database, const SurveyExperiments& request, const Strings& gone) {
  std::vector<Report> reports;
  for (const auto& it : list_surveyed(database, request)) {
    auto& report = reports.emplace_back(store::load_last_report(database, it.id));
    if (!it.is_usable()) continue;
    // Its work could not be recovered yet, or it has none.
    if (std::ranges::count(gone, it.id) > 0) report.experiment.loss = Loss{"The container is gone."};
    if (it.can_have_patch() && store::count_unsaved_steps(database, it.id).any()) {
      report.warnings.emplace_back("The changes are those of the last save, and there has been work since.");
    }
  }
  return reports;
}

}  // namespace

Task<Strings> catch_up(Actor& self, std::vector<Experiment> experiments) {
  std::erase_if(experiments, [&self](const Experiment& it) {
    // Work in flight under a free lock has lost its server.
    return it.is_unsettled() ? !self.state_directory().try_lock(it.id) : !it.is_usable();
  });
  Strings gone;
  if (experiments.empty()) co_return gone;
  const auto objects = co_await result_of(self.use_engine(&Backend::list, std::nullopt));
  // One at a time, since each may start a container.
  for (const auto& experiment : experiments) {
    if (!experiment.is_unsettled()) {
      if (!objects) continue;
      const bool is_listed =
          std::ranges::count(*objects, experiment.sandbox->container_id, &EngineObject::id) > 0;
      if (!co_await (is_listed ? has_unsaved_work(self, experiment) : has_lost_container(self, experiment)))
        continue;
      if (!is_listed) gone.push_back(experiment.id);
    }
    co_await result_of(self.ask_experiment(SaveWork{experiment.id}));
  }
  co_return gone;
}

Task<std::vector<Report>> perform(Actor& self, const SurveyExperiments& request, const Caller& /*caller*/) {
  auto experiments = co_await self.read_store(list_surveyed, request);
  auto [caught_up, reply] = self.expect<Strings>();
  self.launch(catch_up(self, std::move(experiments)), reply);
  const auto patience = self.after(kSurveyPatience, [reply] { reply(Strings()); });
  const auto gone = (co_await result_of(std::move(caught_up))).value_or(Strings());
  co_return co_await self.read_store(load_survey, request, gone);
}

}  // namespace sandbox::actors

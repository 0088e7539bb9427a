#include "actors/flows/environments/test_runs.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "project/environment/freshness.hpp"
#include "store/tables/environments.hpp"
#include "store/tables/test_runs.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {

Task<EnvironmentCheck> check_environment(Actor& self, const Experiment& experiment) {
  const auto& built = experiment.environment;
  EnvironmentCheck check;
  if (built.failure) check.warnings.push_back("The environment is incomplete. " + *built.failure);
  if (built.inputs.empty() && built.rebuilds.empty()) co_return check;

  const auto baseline = co_await self.read_store(store::share_baseline, experiment.id);
  if (!baseline) co_return check;
  const auto installed_at = co_await self.read_store(store::last_install, experiment.id, &is_install_command);
  const auto freshness = co_await in_sandbox(self, experiment, [=, &context = self.context()](Guest& guest) {
    return environment::check_freshness(experiment, *baseline, installed_at, guest, context.state,
                                        context.settings);
  });
  check.rebuilds = freshness.rebuilds;
  check.dependency_lists = freshness.lists;
  if (!freshness.edited_inputs.empty())
    check.warnings.push_back(environment::out_of_date_warning(experiment, freshness.edited_inputs));
  co_return check;
}

Task<> check_dependencies(Actor& self, const Experiment& experiment,
                          const std::vector<environment::DependencyList>& dependency_lists,
                          TestSummary& summary) {
  if (dependency_lists.empty()) co_return;
  const auto began = co_await result_of(self.read_store(store::first_command_start, experiment.id));
  const auto built_at = began.value_or(std::nullopt).value_or(current_time()).time_since_epoch();
  const auto find_doubt = [=](Guest& guest) -> std::optional<std::string> {
    const auto [uninstalled, unlisted] =
        environment::find_mismatches(dependency_lists, std::chrono::nanoseconds(built_at).count(), guest);
    if (!uninstalled.empty())
      return environment::out_of_date_warning(experiment, {uninstalled.begin(), uninstalled.end()});
    if (unlisted.empty()) return std::nullopt;
    return "The tests could use packages that the manifests no longer list. To remove them, run: pip "
           "uninstall "
           "-y " +
           printable(abbreviate(quote_command({unlisted.begin(), unlisted.end()}), 400));
  };
  const auto doubt = co_await result_of(in_sandbox(self, experiment, find_doubt, IfStopped::fail));
  if (doubt && !*doubt) co_return;
  summary.outcome = TestOutcome::unknown;
  summary.reason =
      doubt ? **doubt
            : "It could not be checked that the edited dependencies are installed. " + doubt.error().message;
}

}  // namespace sandbox::actors

#pragma once

#include "actors/framework/actor.hpp"

// One for each of `Queries`.
namespace sandbox::actors {

Task<Comparison> perform(Actor& self, const Compare& request, const Caller& caller);
Pending<Health> perform(Actor& self, const CheckRuntime& request, const Caller& caller);
Task<std::vector<ActorView>> perform(Actor& self, const DescribeActors& request, const Caller& caller);
Task<std::vector<Report>> perform(Actor& self, const SurveyExperiments& request, const Caller& caller);
Task<Pruned> perform(Actor& self, const Prune& request, const Caller& caller);
Pending<Done> perform(Actor& self, const Forget& request, const Caller& caller);
Task<ApplyOutcome> perform(Actor& self, const UndoApply& request, const Caller& caller);
Task<Strings> perform(Actor& self, const SettleApplies& request, const Caller& caller);
Task<Created> perform(Actor& self, const ReplayExperiment& request, const Caller& caller);
Task<Snapshot> perform(Actor& self, const RemoveSnapshot& request, const Caller& caller);
Task<std::vector<Snapshot>> perform(Actor& self, const ListSnapshots& request, const Caller& caller);
Pending<std::optional<std::string>> perform(Actor& self, const FindArtifacts& request, const Caller& caller);

}  // namespace sandbox::actors

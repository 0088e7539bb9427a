#pragma once

#include "actors/framework/actor.hpp"

// One for each of `Queries`.
namespace sandbox::actors {

void perform(Actor& self, const Compare& request, const ReplyTo<Compare>& reply);
void perform(Actor& self, const CheckRuntime& request, const ReplyTo<CheckRuntime>& reply);
void perform(Actor& self, const ListExperiments& request, const ReplyTo<ListExperiments>& reply);
void perform(Actor& self, const ReadHistory& request, const ReplyTo<ReadHistory>& reply);
void perform(Actor& self, const ReadJobs& request, const ReplyTo<ReadJobs>& reply);
void perform(Actor& self, const ReadArtifacts& request, const ReplyTo<ReadArtifacts>& reply);
void perform(Actor& self, const ReadRun& request, const ReplyTo<ReadRun>& reply);
void perform(Actor& self, const ListRuns& request, const ReplyTo<ListRuns>& reply);
void perform(Actor& self, const FindArtifacts& request, const ReplyTo<FindArtifacts>& reply);
void perform(Actor& self, const TakeCensus& request, const ReplyTo<TakeCensus>& reply);
void perform(Actor& self, const ReadVersions& request, const ReplyTo<ReadVersions>& reply);
void perform(Actor& self, const DescribeActors& request, const ReplyTo<DescribeActors>& reply);
void perform(Actor& self, const MatchIds& request, const ReplyTo<MatchIds>& reply);
void perform(Actor& self, const SurveyExperiments& request, const ReplyTo<SurveyExperiments>& reply);
void perform(Actor& self, const ListReports& request, const ReplyTo<ListReports>& reply);
void perform(Actor& self, const Prune& request, const ReplyTo<Prune>& reply);
void perform(Actor& self, const Forget& request, const ReplyTo<Forget>& reply);
void perform(Actor& self, const UndoApply& request, const ReplyTo<UndoApply>& reply);
void perform(Actor& self, const SettleApplies& request, const ReplyTo<SettleApplies>& reply);
void perform(Actor& self, const ReplayExperiment& request, const ReplyTo<ReplayExperiment>& reply);
void perform(Actor& self, const RemoveSnapshot& request, const ReplyTo<RemoveSnapshot>& reply);
void perform(Actor& self, const ListSnapshots& request, const ReplyTo<ListSnapshots>& reply);
void perform(Actor& self, const ReadNetwork& request, const ReplyTo<ReadNetwork>& reply);

}  // namespace sandbox::actors

#include "actors/queries.hpp"

#include <set>

#include <fmt/format.h>

#include "store/artifacts.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"

namespace sandbox::actors {

using store::Database;

void perform(Actor& self, const Compare& request, const ReplyTo<Compare>& reply) {
  const auto& ids = request.experiment_ids;
  if (std::set(ids.begin(), ids.end()).size() != ids.size()) {
    throw Error(ErrorCode::invalid_argument, "'experiment_ids' names an experiment twice. List each once.",
                {{"argument", "experiment_ids"}});
  }
  for (const auto& [id, label] : request.labels) {
    if (std::ranges::find(ids, id) == ids.end()) {
      reply.caller().warn(fmt::format("The label for '{}' was not used: that is none of experiment_ids.",
                                      abbreviate(id, 80)));
    }
  }
  const auto candidates = std::make_shared<std::vector<Candidate>>(ids.size());
  const auto left = std::make_shared<std::size_t>(ids.size());
  for (std::size_t index = 0; index < ids.size(); ++index) {
    Pending<Report> report(
        self, [&](Reply<Report> answer) { route(self.runtime().registry(), GetReport{ids[index]}, answer); });
    std::move(report).on_behalf_of(reply.caller()).then(reply, [=, labels = request.labels](Report fresh) {
      const auto& experiment = fresh.experiment;
      const auto given = labels.find(experiment.id);
      auto label =
          given != labels.end() ? given->second : experiment.objective.value_or(experiment.base_image);
      candidates->at(index) = {std::move(label), std::move(fresh)};
      if (--*left == 0) reply(compare(std::move(*candidates)));
    });
  }
}

void perform(Actor& self, const CheckRuntime& request, const ReplyTo<CheckRuntime>& reply) {
  self.ask(self.runtime().docker_client(), request).answer(reply);
}

void perform(Actor& self, const ListExperiments& request, const ReplyTo<ListExperiments>& reply) {
  self.read_store([request](Database& database) {
        return store::list_experiments(database, request.status, request.limit);
      })
      .answer(reply);
}

void perform(Actor& self, const ReadHistory& request, const ReplyTo<ReadHistory>& reply) {
  self.read_store([id = request.id](Database& database) {
        return History{store::load_experiment(database, id), store::load_transitions(database, id)};
      })
      .answer(reply);
}

void perform(Actor& self, const ReadJobs& request, const ReplyTo<ReadJobs>& reply) {
  self.read_store([id = request.id](Database& database) {
        // Official clients refuse messages over 10 MB.
        return store::load_jobs(database, store::load_experiment(database, id).id, 3 * kMiB);
      })
      .answer(reply);
}

void perform(Actor& self, const ReadArtifacts& request, const ReplyTo<ReadArtifacts>& reply) {
  self.read_store([id = request.id](Database& database) {
        return store::load_artifacts(database, store::load_experiment(database, id).id);
      })
      .answer(reply);
}

}  // namespace sandbox::actors

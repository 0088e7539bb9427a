#include "actors/tasks/queries.hpp"

#include <set>

#include <fmt/format.h>

#include "core/bad_argument.hpp"
#include "core/ids.hpp"
#include "store/artifacts.hpp"
#include "store/experiments.hpp"
#include "store/hosts.hpp"
#include "store/inventory.hpp"
#include "store/jobs.hpp"
#include "store/run_folders.hpp"
#include "store/runs.hpp"
#include "store/snapshots.hpp"

namespace sandbox::actors {

using store::Database;

namespace {

std::optional<std::string> find_artifacts(Database& database, const FindArtifacts& wanted,
                                          const Context& context) {
  const bool is_latest = wanted.run == "latest";
  if (is_latest && store::find_experiment(database, wanted.owner)) {
    auto folder = context.state.artifact_path(wanted.owner, "");
    folder.pop_back();
    return folder;
  }
  if (!is_identifier(wanted.owner) || (!is_latest && !is_uuid(wanted.run))) return std::nullopt;
  if (auto folder = store::find_artifacts_folder(database, wanted.owner,
                                                 is_latest ? std::nullopt : std::optional(wanted.run))) {
    return folder;
  }
  // mcp-sandboxd may have left it there.
  return is_latest ? std::nullopt
                   : std::optional(store::run_folder(context.settings.runs, wanted.owner, wanted.run));
}

std::string version_of(Database& database, const Subject& subject) {
  using enum Subject::Kind;
  return subject.kind == experiments  ? store::version_of_experiments(database)
         : subject.kind == experiment ? store::version_of_experiment(database, subject.id)
         : subject.kind == snapshots  ? store::version_of_snapshots(database)
         : subject.kind == runs       ? store::version_of_runs(database)
                                      : store::version_of_run(database, subject.id);
}

}  // namespace

void perform(Actor& self, const Compare& request, const ReplyTo<Compare>& reply) {
  const auto& ids = request.experiment_ids;
  if (std::set(ids.begin(), ids.end()).size() != ids.size()) {
    throw bad_argument("experiment_ids", "names an experiment twice. List each once");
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
    auto report = self.ask_experiment(GetReport{ids[index]});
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

void perform(Actor& self, const MatchIds& request, const ReplyTo<MatchIds>& reply) {
  self.read_store([request](Database& database) { return store::match_ids(database, request.prefix); })
      .answer(reply);
}

void perform(Actor& self, const ListReports& request, const ReplyTo<ListReports>& reply) {
  self.read_store(
          [request](Database& database) { return store::list_reports(database, request.includes_destroyed); })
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

void perform(Actor& self, const ReadNetwork& request, const ReplyTo<ReadNetwork>& reply) {
  self.read_store([id = request.id](Database& database) {
        return NetworkRecord{store::load_experiment(database, id), store::load_hosts(database, id)};
      })
      .answer(reply);
}

void perform(Actor& self, const ListSnapshots& /*request*/, const ReplyTo<ListSnapshots>& reply) {
  using Snapshots = std::vector<Snapshot>;
  self.read_store(store::list_snapshots).then(reply, [&self, reply](const Snapshots& stored) {
    // If the engine is out of reach, none is known to be gone.
    self.ask(self.runtime().docker_client(), MarkLostSnapshots{stored})
        .always([stored, reply](const Result<Snapshots>& marked) { reply(marked.value_or(stored)); });
  });
}

void perform(Actor& self, const ReadRun& request, const ReplyTo<ReadRun>& reply) {
  self.read_store([request](Database& database) { return store::load_run(database, request.id); })
      .answer(reply);
}

void perform(Actor& self, const ListRuns& request, const ReplyTo<ListRuns>& reply) {
  self.read_store([request](Database& database) { return store::list_runs(database, request.limit); })
      .answer(reply);
}

void perform(Actor& self, const FindArtifacts& request, const ReplyTo<FindArtifacts>& reply) {
  self.read_store([request, &context = self.runtime().context()](Database& database) {
        return find_artifacts(database, request, context);
      })
      .answer(reply);
}

void perform(Actor& self, const TakeCensus& /*request*/, const ReplyTo<TakeCensus>& reply) {
  self.read_store([](Database& database) {
        return Census{store::count_by_status(database), store::count_named(database),
                      std::ssize(store::unfinished_runs(database))};
      })
      .answer(reply);
}

void perform(Actor& self, const ReadVersions& request, const ReplyTo<ReadVersions>& reply) {
  self.read_store([request](Database& database) {
        std::vector<std::string> versions;
        versions.reserve(request.subjects.size());
        for (const auto& subject : request.subjects) versions.push_back(version_of(database, subject));
        return versions;
      })
      .answer(reply);
}

}  // namespace sandbox::actors

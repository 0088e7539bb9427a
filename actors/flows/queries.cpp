#include "actors/flows/queries.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
#include "core/base/ids.hpp"
#include "store/files/run_folders.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/runs.hpp"

namespace sandbox::actors {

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

/// Whichever comes first, the actor's answer or the timer's, is the one that counts.
struct Question {
  Pending<Description> answer;
  Timer patience;
};

Question ask_to_describe(Actor& self, const Child& actor) {
  auto [answer, reply] = self.expect<Description>();
  send(actor.address, Describe{}, Reply<Description>(Reply<Description>::Receiver(reply)));
  return {std::move(answer), self.after(1s, [reply, identity = actor.identity] {
            reply(Description{.view = {.identity = identity, .state = "unresponsive"}});
          })};
}

}  // namespace

Task<Comparison> perform(Actor& self, const Compare& request, const Caller& caller) {
  const auto& ids = request.experiment_ids;
  if (std::set(ids.begin(), ids.end()).size() != ids.size()) {
    throw bad_argument("experiment_ids", "names an experiment twice. List each once");
  }
  for (const auto& [id, label] : request.labels) {
    if (std::ranges::find(ids, id) == ids.end()) {
      caller.warn(fmt::format("The label for '{}' was not used: that is none of experiment_ids.",
                              abbreviate(id, 80)));
    }
  }
  std::vector<Pending<Report>> reports;
  reports.reserve(ids.size());
  for (const auto& id : ids) reports.push_back(self.ask_experiment(GetReport{id}, caller));
  std::vector<Candidate> candidates;
  for (auto& pending : reports) {
    auto report = co_await pending;
    const auto& experiment = report.experiment;
    const auto given = request.labels.find(experiment.id);
    auto label =
        given != request.labels.end() ? given->second : experiment.objective.value_or(experiment.base_image);
    candidates.push_back({std::move(label), std::move(report)});
  }
  co_return compare(std::move(candidates));
}

Pending<Health> perform(Actor& self, const CheckRuntime& /*request*/, const Caller& /*caller*/) {
  return self.use_engine(&Backend::health);
}

Pending<std::optional<std::string>> perform(Actor& self, const FindArtifacts& request,
                                            const Caller& /*caller*/) {
  return self.read_store(find_artifacts, request, self.context());
}

Task<std::vector<ActorView>> perform(Actor& self, const DescribeActors& /*request*/,
                                     const Caller& /*caller*/) {
  std::vector<ActorView> views;
  std::deque<Question> questions;
  questions.push_back(
      ask_to_describe(self, {{.id = "registry", .kind = "registry"}, self.runtime().registry()}));
  for (; !questions.empty(); questions.pop_front()) {
    auto description = co_await result_of(std::move(questions.front().answer));
    // It ended before it could answer.
    if (!description) continue;
    const auto& identity = description->view.identity;
    const auto parent = std::ranges::find(views, identity.parent,
                                          [](const auto& view) { return std::optional(view.identity.id); });
    if (parent != views.end()) parent->children.push_back(identity.id);
    views.push_back(std::move(description->view));
    for (const auto& child : description->children) {
      if (child.identity.id != self.id()) questions.push_back(ask_to_describe(self, child));
    }
  }
  co_return views;
}

}  // namespace sandbox::actors

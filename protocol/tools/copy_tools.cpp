// The tools that make one experiment from another.
#include <fmt/format.h>

#include "protocol/shapes/shapes.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol {
namespace {

using namespace actors;

Tool snapshot_experiment() {
  const auto next = [](const Snapshot& it) -> std::optional<std::string> {
    if (it.size_bytes) return std::nullopt;
    return fmt::format(
        "The copy goes on. create_experiment with from_snapshot {} waits for it, as does any call on the "
        "experiment.",
        it.id);
  };
  return Declare<TakeSnapshot>({"snapshot_experiment", "Save a snapshot", Effect::alters,
                                "Save a sandbox's files, installed packages included, so that "
                                "create_experiment can start from them with "
                                "from_snapshot, also on another day. Use it after a slow set-up. Processes, "
                                "/tmp and variables are not saved."})
      .experiment_id()
      .optional("name", &TakeSnapshot::name,
                "One word, such as deps. It replaces this project's snapshot of that name.",
                {.max_bytes = 1000})
      .returns(snapshot_shape().field("warnings", &Snapshot::warnings).field("next", next));
}

Tool fork_experiment(const Settings& settings) {
  return Declare<Fork>({"fork_experiment", "Fork an experiment", Effect::runs,
                        "Copy an experiment, with what is installed and changed, once for each approach that "
                        "you want to try. Use it "
                        "instead of repeating a set-up. Forks are independent, keep its settings and "
                        "variables, and diff against the "
                        "same project files. Processes and /tmp are not copied."})
      .experiment_id()
      .required("objectives", &Fork::objectives,
                "What each fork is to try, in a few words. Each takes a slot.",
                {.min = 1, .max = 50, .max_bytes = kMaxLabelBytes})
      .returns(Object<std::vector<Created>>().field("experiments", std::identity(), created_shape(settings)));
}

Tool replay_experiment() {
  const auto next = [](const Created& it) -> std::optional<std::string> {
    const auto sentence = next_for(it.experiment, it.progress);
    return sentence ? std::optional(*sentence + " Its 'replay' has the steps.") : std::nullopt;
  };
  return Declare<ReplayExperiment>(
             {"replay_experiment", "Replay an experiment", Effect::runs,
              "Repeat an experiment's commands, writes, edits and syncs in a new one, from the files that it "
              "began with. Use it to reproduce a result, try another image, or revive a destroyed "
              "experiment. "
              "'first_difference' is the index of the first step that ended otherwise."})
      .required("experiment_id", &ReplayExperiment::original_id, "The one to repeat. It may be destroyed.")
      .optional("base_image", &ReplayExperiment::base_image, "Default: the original's.")
      .optional("environment_allowlist", &ReplayExperiment::environment_allowlist,
                "As in create_experiment. The original's values were not stored.", {.max = 500})
      .returns(Object<Created>()
                   .embed(&Created::experiment, Object<Experiment>()
                                                    .field("experiment_id", &Experiment::id)
                                                    .field("status", &Experiment::status)
                                                    .field("replay_of", &Experiment::replay_of)
                                                    .field("base_image", &Experiment::base_image)
                                                    .field("error", &Experiment::error)
                                                    .field("warnings", &Experiment::warnings))
                   .embed([](const Created& it) { return it.replay.value(); }, replay_shape())
                   .field("next", next));
}

}  // namespace

std::vector<Tool> copy_tools(const Settings& settings) {
  return {snapshot_experiment(), fork_experiment(settings), replay_experiment()};
}

}  // namespace sandbox::protocol

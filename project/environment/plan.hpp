#pragma once

#include "core/policy/admission.hpp"
#include "project/environment/project_tree.hpp"
#include "project/environment/recipe.hpp"

namespace sandbox {

struct EnvironmentPlan {
  /// Each is tried if the image of the one before cannot be had.
  enum class Attempt { as_described, manifests, default_image };

  std::shared_ptr<const environment::ProjectTree> tree;
  /// As policy planned it, before the recipe had its say.
  Experiment bare;
  Attempt attempt = Attempt::as_described;
  environment::Recipe recipe;
  /// These two come from the server, and are in no result unless the second fails.
  std::vector<environment::Step> discovery;
  std::string mirror_script;
  std::vector<std::string> mirror_variables;
  /// Covers all that the build reads, but for the image's content.
  std::string key;
  bool fits_a_snapshot = false;
  bool may_be_cached = false;

  /// Otherwise the sandbox is made as if no environment had been asked for.
  bool has_work() const {
    return recipe.source != EnvironmentSource::none &&
           !(bare.is_on_host() && recipe.steps.empty() && recipe.start_steps.empty());
  }
};

namespace environment {

/// Gives the plan the environment that its experiment's `environment.choice` names, and with that its image.
/// It reads files, and asks no engine.
void plan_environment(ExperimentPlan& plan, std::shared_ptr<const ProjectTree> tree,
                      const Settings& settings);

/// For an empty sandbox in which the package managers of these toolchains show their registries.
ExperimentPlan plan_discovery(const std::string& image, const Strings& toolchains, const Settings& settings);

/// For the sandbox that lends files to a step of `plan`'s.
ExperimentPlan plan_lender(const Recipe& lender, const ExperimentPlan& plan, const Settings& settings);

/// Whether its workspace gets something before the source that no public host may receive.
bool has_private_material(const Recipe& recipe);

/// Of the plan's sandbox and of its lenders.
Strings images_of(const ExperimentPlan& plan);

/// The next best plan, when the image of this one cannot be had. Throws `cause` if there is none.
ExperimentPlan fall_back(ExperimentPlan plan, const Error& cause, const Settings& settings);

}  // namespace environment
}  // namespace sandbox

#include "project/environment/cache_key.hpp"

#include "core/base/digest.hpp"
#include "core/policy/downloads.hpp"
#include "core/policy/paths.hpp"
#include "guest/shared/codec.hpp"

namespace sandbox::environment {

std::string cache_key(const EnvironmentPlan& plan, const Experiment& experiment, const Settings& settings) {
  Digest key(Digest::sha256);
  const auto add = [&key](const auto&... values) { key.add(wire::encode(values...)); };
  const auto& recipe = plan.recipe;
  add(experiment.project_path.value_or(""), experiment.base_image, experiment.workspace_path,
      settings.sandbox_user.value_or(experiment.wanted_user.value_or("")), name_of(recipe.source),
      recipe.variables, plan.mirror_variables, plan.mirror_script);
  auto builds = lenders_of(recipe);
  builds.push_back(&recipe);
  for (const auto* build : builds) {
    for (const auto& it : build->steps) {
      add(it.command, it.script, static_cast<std::int32_t>(it.stage), name_of(it.access), it.workdir, it.user,
          it.variables.value_or(build->variables));
      if (it.loan) add(it.loan->lender->image, it.loan->paths);
    }
    for (const auto& [command, sources] : build->rebuilds) add(command, sources);
    for (const auto& [path, bytes] : build->manifests) add(path, bytes);
  }
  for (const auto& [path, digest] : experiment.environment.inputs) add(path, digest);

  // What is kept out of a sandbox today must not come in with a build that was made from it.
  const auto& rules = plan.tree->rules();
  add(rules.choice.include, rules.choice.exclude, rules.excludes, rules.takes_fixtures,
      rules.likeness.ignores_case, rules.likeness.composes_accents, rules.takes_certificates,
      experiment.wants_history, protected_folders(settings), settings.allowed_hosts,
      is_permitted(NetworkMode::downloads, settings));
  // No sync follows the ignored files that `include` brings.
  const auto& selection = plan.tree->selection();
  for (const auto& file : selection.files) {
    if (selection.unwatched.contains(file.path)) add(file.path, file.size, file.modified_ns, file.changed_ns);
  }
  return std::move(key).hex();
}

}  // namespace sandbox::environment

#include "project/environment/plan.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/bad_argument.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/images.hpp"
#include "core/policy/on_host.hpp"
#include "core/policy/registry_logins.hpp"
#include "project/environment/cache_key.hpp"
#include "project/environment/mirrors/mirrors.hpp"
#include "project/environment/sources/sources.hpp"
#include "project/environment/toolchains/toolchains.hpp"

namespace sandbox::environment {
namespace {

using PlanAttempt = EnvironmentPlan::Attempt;

Recipe from_named_file(const std::string& path, const ProjectFiles& files, const std::string& workspace) {
  if (!files.has(path)) {
    throw bad_argument("environment",
                       fmt::format("names '{}', which is not among the files that the sandbox gets. "
                                   "Use auto, none, or the path of a devcontainer.json or Dockerfile",
                                   abbreviate(path, 200)));
  }
  if (path == kConfigFile) return from_config(files, workspace);
  return to_lower(path).ends_with(".json") ? from_devcontainer(path, files, workspace)
                                           : from_dockerfile(path, files, workspace);
}

/// What the project says of itself in so many words. Without that, the manifests are wanted.
Recipe read_description(const Experiment& bare, const ProjectFiles& files) {
  const auto& [choice, workspace] = std::tie(bare.environment.choice, bare.workspace_path);
  if (choice != kAutoEnvironment) return from_named_file(choice.substr(2), files, workspace);
  if (files.has(kConfigFile)) return from_config(files, workspace);
  // Its steps are written for its own image.
  const auto devcontainer = bare.environment.has_chosen_image ? std::nullopt : find_devcontainer(files);
  return devcontainer ? from_devcontainer(*devcontainer, files, workspace) : Recipe{.wants_manifests = true};
}

/// No step of the project's own can have these, so they are fetched ahead of all that could need them.
void add_relayed_fetches(Recipe& recipe, const Recipe& more) {
  for (auto step : more.steps) {
    if (step.needs_relay.empty()) continue;
    step.script = fmt::format("command -v {} >/dev/null || exit 0\n{}", step.toolchain, step.command);
    step.may_fail = true;
    for (const auto& path : step.needs_relay) {
      recipe.manifests.emplace(path, more.manifests.at(path));
      recipe.inputs.insert(path);
    }
    recipe.steps.push_back(std::move(step));
  }
}

/// A devcontainer installs, and leaves it to the developer to build the packages that tests load.
void add_package_builds(Recipe& recipe, const Recipe& more) {
  for (const auto& step : more.steps) {
    const auto rebuild = std::ranges::find(more.rebuilds, step.command, &Rebuild::command);
    if (rebuild == more.rebuilds.end()) continue;
    recipe.steps.push_back(step);
    recipe.rebuilds.push_back(*rebuild);
  }
}

void add_manifests(Recipe& recipe, Recipe more) {
  if (recipe.source == EnvironmentSource::none) recipe.source = more.source;
  if (recipe.image.empty()) recipe.image = more.image;
  if (!recipe.test_command) recipe.test_command = more.test_command;
  recipe.toolchains = std::move(more.toolchains);
  // The project's own variables come last, and so win.
  recipe.variables.insert(recipe.variables.begin(), more.variables.begin(), more.variables.end());
  // The project's own steps may be what installs the toolchain, so none of these runs ahead of them.
  const bool installs = std::ranges::count(recipe.steps, Stage::install, &Step::stage) > 0;
  if (installs) add_relayed_fetches(recipe, more);
  const auto ordered = in_order(more.steps);
  // The system's packages come first, since a download from a private registry shuts their hosts.
  for (const bool wants_packages : {true, false}) {
    for (auto step : ordered) {
      if ((step.stage == Stage::system && step.user == "root") != wants_packages) continue;
      if (installs && step.stage < Stage::install) {
        step.stage = Stage::install;
        // By then, other code could have replaced the package manager.
        step.access = std::min(step.access, Access::open);
      }
      step.on_edit = step.on_edit.value_or(OnEdit::keep);
      recipe.steps.push_back(std::move(step));
    }
  }
  std::ranges::move(more.rebuilds, std::back_inserter(recipe.rebuilds));
  recipe.inputs.merge(more.inputs);
  recipe.manifests.merge(more.manifests);
  append(recipe.warnings, more.warnings);
}

/// A package or a piece of source that an install needs beside its manifests, or a manifest with a login.
bool is_private_material(const std::pair<const std::string, std::string>& file) {
  static const RE2 kind(R"((?i).*\.(tgz|tar(\.\w+)?|zip|whl|gem|crate|py|sql|dart))", RE2::Latin1);
  const auto& [path, bytes] = file;
  return (RE2::FullMatch(path, kind) && base_name(path) != "setup.py") || has_login_in_address(bytes);
}

void shut_public_hosts(Recipe& recipe) {
  if (!has_private_material(recipe)) return;
  for (auto& step : recipe.steps) {
    if (step.stage != Stage::system && step.access == Access::open) step.access = Access::registries;
  }
}

/// Such a sandbox has private packages and built code from its start, and no right to install for the system.
void fit_to_host(Recipe& recipe) {
  const auto is_for_system = [](const Step& step) {
    return step.stage == Stage::system && step.user == "root";
  };
  const auto left_out = std::erase_if(recipe.steps, is_for_system);
  if (recipe.source != EnvironmentSource::manifests && (left_out > 0 || !recipe.image.empty())) {
    recipe.warnings.emplace_back(
        "The project names an image or system packages, which need a container engine. This machine's own "
        "programs stand in for them.");
  }
  recipe.user.clear();
  for (auto& step : recipe.steps) {
    if (step.access == Access::open) step.access = Access::registries;
  }
}

/// A file that cannot be used becomes the environment's failure, and the rest is used without it.
Recipe choose_recipe(const EnvironmentPlan& plan, const std::vector<LentFolder>& lent,
                     const Settings& settings, Strings& failures) {
  const auto files = plan.tree->files();
  const auto& bare = plan.bare;
  const auto attempt_to = [&](const std::function<void()>& read) {
    try {
      read();
    } catch (const BadDocument& fault) {
      failures.push_back(fmt::format("A file cannot be used ({}). Mend it, and create a new experiment.",
                                     printable(fault.what())));
    }
  };
  Recipe recipe{.wants_manifests = bare.environment.choice == kAutoEnvironment};
  if (plan.attempt == PlanAttempt::as_described) attempt_to([&] { recipe = read_description(bare, files); });
  const bool keeps_image = bare.environment.has_chosen_image || plan.attempt == PlanAttempt::default_image;
  ManifestWish wish{bare.workspace_path, bare.workdir, settings.toolchain_images,
                    keeps_image || !recipe.image.empty()};
  if (bare.is_on_host()) wish.installed.emplace(bare.project_path.value_or(""), lent);
  if (recipe.wants_manifests) {
    attempt_to([&] { add_manifests(recipe, from_manifests(files, wish)); });
  } else if (recipe.source != EnvironmentSource::none) {
    // They tell which image to take, and which registries to look for.
    try {
      auto found = from_manifests(files, wish);
      if (!recipe.steps.empty()) add_relayed_fetches(recipe, found);
      if (recipe.source == EnvironmentSource::devcontainer) add_package_builds(recipe, found);
      recipe.toolchains = std::move(found.toolchains);
      if (recipe.image.empty()) recipe.image = found.image;
    } catch (const BadDocument& fault) {
      recipe.warnings.push_back(fmt::format("A file cannot be used ({}).", printable(fault.what())));
    }
  }
  shut_public_hosts(recipe);
  if (bare.is_on_host()) fit_to_host(recipe);
  if (bare.is_on_host() && !lenders_of(recipe).empty()) throw needs_engine("A Dockerfile", settings);
  for (auto& step : recipe.steps) {
    if (step.workdir == bare.workspace_path) step.workdir.clear();
  }
  if (keeps_image || recipe.image.empty()) recipe.image = bare.base_image;
  return recipe;
}

/// Where a snapshot has only the workspace.
bool lives_in_workspace(const Recipe& recipe) {
  const auto keeps_to_it = [](const Toolchain& it) { return it.name == "node" || it.name == "python"; };
  return recipe.source == EnvironmentSource::manifests &&
         std::ranges::all_of(recipe.toolchains, keeps_to_it) &&
         std::ranges::count(recipe.steps, Stage::system, &Step::stage) == 0;
}

void describe(const EnvironmentPlan& plan, Experiment& experiment) {
  const auto& recipe = plan.recipe;
  auto& it = experiment.environment;
  it.source = recipe.source;
  it.toolchains = recipe.toolchains;
  it.variables = recipe.variables;
  it.inputs = plan.tree->digests_of(recipe.inputs);
  it.rebuilds = recipe.rebuilds;
  for (const auto& step : recipe.steps) {
    if (step.stage == Stage::system || !is_install_command(step.command)) continue;
    const auto command = step.workdir.empty()
                             ? step.command
                             : fmt::format("(cd {} && {})", quote_command({step.workdir}), step.command);
    if (std::ranges::count(it.installs, command) == 0) it.installs.push_back(command);
  }
}

std::vector<Toolchain> toolchains_that_download(const Recipe& recipe, const Experiment& experiment) {
  auto toolchains = recipe.toolchains;
  std::erase_if(toolchains, [&](const Toolchain& toolchain) {
    return experiment.is_on_host() && std::ranges::none_of(recipe.steps, [&](const Step& step) {
             return step.access != Access::offline &&
                    (step.toolchain.empty() || step.toolchain == toolchain.name);
           });
  });
  return toolchains;
}

void follow_recipe(ExperimentPlan& plan, EnvironmentPlan wanted, const Settings& settings) {
  Strings failures;
  const auto& recipe = wanted.recipe = choose_recipe(wanted, plan.lent_folders, settings, failures);
  wanted.bare.id = plan.experiment.id;
  auto& experiment = plan.experiment = wanted.bare;
  experiment.base_image = recipe.image;
  if (!experiment.test_command) experiment.test_command = recipe.test_command;
  if (!experiment.wanted_user && !settings.sandbox_user && !recipe.user.empty())
    experiment.wanted_user = recipe.user;
  append(experiment.warnings, recipe.warnings);
  describe(wanted, experiment);
  if (!failures.empty()) {
    experiment.environment.status = EnvironmentStatus::failed;
    experiment.environment.failure = join(failures, " ");
  }
  if (!wanted.has_work() && failures.empty() && recipe.source != EnvironmentSource::none)
    experiment.environment.status = EnvironmentStatus::ready;
  if (wanted.has_work()) {
    const auto mirrors = read_mirrors(settings);
    append(experiment.warnings, mirrors.warnings);
    // The operator's hosts are all that could be learned.
    if (settings.allowed_hosts.empty())
      wanted.discovery = discovery_steps(toolchains_that_download(recipe, experiment));
    wanted.mirror_script = mirrors.script;
    wanted.mirror_variables = mirrors.variables;
    // With no network too, since a package manager finds what it has fetched by its registry's address.
    auto& variables = experiment.environment.variables;
    variables.insert(variables.begin(), mirrors.variables.begin(), mirrors.variables.end());
    wanted.key = cache_key(wanted, experiment, settings);
    const bool fits_a_snapshot = wanted.fits_a_snapshot =
        settings.backend.restart_keeps_all_files || experiment.is_on_host() || lives_in_workspace(recipe);
    // What the machine has installed in the project may change under a copy.
    const auto is_in_workspace = [&](const LentFolder& it) {
      return is_within(it.target, experiment.workspace_path);
    };
    wanted.may_be_cached = fits_a_snapshot && std::ranges::none_of(plan.lent_folders, is_in_workspace) &&
                           failures.empty() && settings.max_environment_bytes > 0;
    if (!fits_a_snapshot) {
      experiment.warnings.emplace_back(
          "This environment has files outside the workspace, which this back end cannot copy. So it is not "
          "cached, and forks, snapshots and a restarted sandbox lack that part. An image that has it avoids "
          "this.");
    }
  }
  plan.project_environment = std::make_shared<const EnvironmentPlan>(std::move(wanted));
  if (experiment.is_on_host()) return;
  try {
    for (const auto& image : images_of(plan)) check_image(image, settings);
  } catch (const Error& refusal) {
    plan = fall_back(plan, refusal, settings);
  }
}

}  // namespace

void plan_environment(ExperimentPlan& plan, std::shared_ptr<const ProjectTree> tree,
                      const Settings& settings) {
  follow_recipe(plan, {.tree = std::move(tree), .bare = plan.experiment}, settings);
}

ExperimentPlan plan_discovery(const std::string& image, const Strings& toolchains, const Settings& settings) {
  auto plan = plan_experiment({.base_image = image,
                               .network_mode = name_of(NetworkMode::downloads),
                               .mount_strategy = name_of(MountStrategy::copy),
                               .objective = "find the package registries"},
                              settings);
  std::vector<Toolchain> all;
  for (const auto& name : toolchains) all.push_back({name});
  plan.project_environment = std::make_shared<const EnvironmentPlan>(
      EnvironmentPlan{.tree = std::make_shared<const ProjectTree>("", project::Selection{}),
                      .bare = plan.experiment,
                      .recipe = {.source = EnvironmentSource::manifests, .image = image},
                      .discovery = discovery_steps(all)});
  return plan;
}

ExperimentPlan plan_lender(const Recipe& lender, const ExperimentPlan& plan, const Settings& settings) {
  auto lending = plan_experiment({.base_image = lender.image,
                                  .network_mode = name_of(NetworkMode::none),
                                  .mount_strategy = name_of(MountStrategy::copy),
                                  .objective = "build files for " + plan.experiment.id},
                                 settings);
  lending.shares_slot = true;
  lending.experiment.limits = plan.experiment.limits;
  lending.experiment.has_chosen_timeout = plan.experiment.has_chosen_timeout;
  // An image that only holds files may have no shell.
  if (lender.steps.empty()) return lending;
  auto build = *plan.project_environment;
  auto toolchains = std::move(build.recipe.toolchains);
  build.bare = lending.experiment;
  build.recipe = lender;
  build.recipe.toolchains = std::move(toolchains);
  build.may_be_cached = false;
  shut_public_hosts(build.recipe);
  lending.experiment.environment.choice = kAutoEnvironment;
  lending.experiment.environment.source = lender.source;
  lending.experiment.environment.variables = build.mirror_variables;
  lending.project_environment = std::make_shared<const EnvironmentPlan>(std::move(build));
  return lending;
}

bool has_private_material(const Recipe& recipe) {
  return std::ranges::any_of(recipe.manifests, is_private_material);
}

Strings images_of(const ExperimentPlan& plan) {
  Strings images{plan.experiment.base_image};
  for (const auto* lender : lenders_of(plan.project_environment->recipe)) images.push_back(lender->image);
  return images;
}

ExperimentPlan fall_back(ExperimentPlan plan, const Error& cause, const Settings& settings) {
  const auto failed = plan.project_environment;
  const auto& bare = failed->bare;
  if (bare.environment.choice != kAutoEnvironment || bare.environment.has_chosen_image ||
      (failed->recipe.image == bare.base_image && lenders_of(failed->recipe).empty())) {
    throw Error(cause);
  }
  const bool was_described = failed->recipe.source != EnvironmentSource::manifests;
  EnvironmentPlan next{.tree = failed->tree,
                       .bare = bare,
                       .attempt = was_described ? PlanAttempt::manifests : PlanAttempt::default_image};
  next.bare.warnings.push_back(
      fmt::format("The environment was built from the manifests{}, so its tools may not be those that the "
                  "project names. {}",
                  was_described ? " in place of the project's " + name_of(failed->recipe.source)
                                : " on " + bare.base_image,
                  cause.message));
  follow_recipe(plan, std::move(next), settings);
  return plan;
}

}  // namespace sandbox::environment

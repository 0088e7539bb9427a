#include "project/environment/sources/draft.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/model/job.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/scripts.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

std::string user_without_group(const std::string& user) { return user.substr(0, user.find(':')); }

bool is_ordinary_user(const std::string& user) {
  const auto name = user_without_group(user);
  return !name.empty() && name != "root" && name != "0";
}

bool is_system_folder(const std::string& folder) {
  static const RE2 system(
      R"(/(tmp|root|home|opt|run|var(/(tmp|lib))?|(usr/)?(local/)?(s?bin|lib|lib64|share|include|etc)|usr(/local)?)?|)"
      R"(/(proc|sys|dev)(/.*)?|/\$\{\w+\})");
  return RE2::FullMatch(folder, system);
}

}  // namespace

Draft::Draft(const ProjectFiles& project_files, std::string workspace_path, EnvironmentSource source)
    : files(project_files), workspace(std::move(workspace_path)), recipe{.source = source} {}

Step& Draft::add(const std::string& command, const std::string& script) {
  return recipe.steps.emplace_back(Step{.command = command,
                                        .script = script,
                                        .stage = stage,
                                        .access = stage == Stage::source ? Access::registries : Access::open,
                                        .user = user,
                                        .variables = variables});
}

Step& Draft::run(const std::string& command, const Strings& argv) {
  const auto folder = resolve(workdir);
  const auto top = in_workspace("");
  const auto project_folder = is_within(folder, top) ? project_path("", "." + folder.substr(top.size())) : "";
  const bool has_source = stage == Stage::source;
  const ProjectFiles nothing({}, {});
  const auto reach =
      reach_of(command, text_of_value(project_folder.value_or("")), has_source ? files : nothing);
  recipe.inputs.insert(reach.files.begin(), reach.files.end());
  may_make_users |= makes_users(reach.text);
  runs_on_source_ |= has_source;

  auto& step = add(command, argv.empty() ? "" : "exec " + quote_command(argv));
  const auto runs_as = user.empty() ? recipe.user : user;
  if (!argv.empty() && is_ordinary_user(runs_as) && reach.uses_sudo()) {
    warn("No program can gain privileges in a sandbox, so the steps that use sudo run wholly as root.");
    step.script =
        fmt::format("{}as_root_for {} {}", file_functions(), quote_command({runs_as}), quote_command(argv));
    step.user = "root";
  }
  step.workdir = has_variables(folder) ? "/" : text_of_value(folder);
  if (has_variables(folder)) step.script.insert(0, fmt::format("cd {}\n", shell_word(folder)));
  step.may_fail = has_source && reach.only_builds();
  return step;
}

Step& Draft::arrange(const std::string& title, const std::string& script) {
  auto& step = add(title, file_functions() + script);
  step.user = "root";
  return step;
}

void Draft::warn(const std::string& sentence) {
  if (std::ranges::count(recipe.warnings, sentence) == 0) recipe.warnings.push_back(sentence);
}

void Draft::bring(const std::string& path) {
  recipe.inputs.insert(path);
  if (stage == Stage::source) return;
  stage = Stage::install;
  may_make_users |= makes_users(recipe.manifests[path] = files.bytes(path));
}

std::string Draft::in_workspace(const std::string& path) const {
  return literal_value(join_path(workspace, path));
}

void Draft::link(const std::string& folder, const std::string& project_folder) {
  stage = Stage::source;
  const auto real = in_workspace(project_folder);
  const auto top = in_workspace("");
  const auto place = resolve(folder);
  if (place == real) return;
  const auto title = fmt::format("ln -s {} {}", shell_word(real), shell_word(folder));
  if (is_within(place, top)) {
    stand_ins_[folder] = real;
    warn(fmt::format(
        "{} cannot be made a link to {}, since it is in the workspace. Its steps run there instead.",
        shown_name(folder), shown_name(real)));
  } else if (is_system_folder(folder) || is_within(top, folder) || is_within(kEnvironmentFolder, folder)) {
    stand_ins_[folder] = real;
    arrange(fmt::format("ln -s {}/* {}", shell_word(real), shell_word(folder)),
            fmt::format("each_entry link_if_missing {} {}", shell_word(real), shell_word(folder)));
  } else {
    links_[folder] = real;
    arrange(title, fmt::format("link_folder {} {}", shell_word(folder), shell_word(real)));
  }
}

std::string Draft::resolve(const std::string& path) const {
  if (stand_ins_.contains(path)) return stand_ins_.at(path);
  for (const auto& [folder, real] : links_) {
    if (is_within(path, folder)) return real + path.substr(folder.size());
  }
  return path;
}

void Draft::settle_user(const std::string& wanted) {
  recipe.user = wanted;
  if (is_ordinary_user(wanted) && may_make_users) {
    const auto name = user_without_group(wanted);
    recipe.user = "root";
    // What was installed for that user is found through it.
    const bool is_number = name.find_first_not_of("0123456789") == std::string::npos;
    if (!is_number) recipe.variables.insert(recipe.variables.begin(), "HOME=/home/" + literal_value(name));
    warn(
        fmt::format("Commands run as root, since a step may be what makes the user {}. To run one as that "
                    "user, pass `user`.",
                    shown_name(name)));
  }
  // The image's user is no longer the sandbox's, and is root in all but a few images.
  for (auto& step : recipe.steps) {
    if (step.user.empty() && !recipe.user.empty()) step.user = "root";
  }
  stage = Stage::source;
  user.clear();
  workdir = in_workspace("");
  variables.reset();
}

Step Draft::handing_over(const std::string& owner, Stage when) const {
  const auto arguments = quote_command({owner, workspace});
  return {.command = "chown -R " + arguments,
          .script = file_functions() + "hand_over " + arguments,
          .stage = when,
          .access = Access::offline,
          .user = "root"};
}

Recipe Draft::finish() {
  if (runs_on_source_) {
    std::ranges::copy_if(files.paths(), std::inserter(recipe.inputs, recipe.inputs.end()),
                         names_dependencies);
  }
  // A step must be able to write where it runs, and so must the sandbox's user afterwards.
  std::vector<Step> steps;
  auto owner = recipe.user;
  bool was_handed_over = false;
  for (const auto when : {Stage::system, Stage::install, Stage::source}) {
    for (const auto& step : recipe.steps) {
      if (step.stage != when) continue;
      const auto& runs_as = step.user.empty() ? recipe.user : step.user;
      if (when == Stage::source || is_within(step.workdir, workspace)) {
        if (is_ordinary_user(runs_as) && runs_as != owner) {
          steps.push_back(handing_over(runs_as, when));
          was_handed_over = true;
        }
        owner = runs_as;
      }
      steps.push_back(step);
    }
  }
  if (is_ordinary_user(recipe.user) ? owner != recipe.user : was_handed_over)
    steps.push_back(handing_over(recipe.user.empty() ? "root" : recipe.user, Stage::source));
  recipe.steps = std::move(steps);
  return std::move(recipe);
}

}  // namespace sandbox::environment

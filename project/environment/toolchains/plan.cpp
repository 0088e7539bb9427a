#include "project/environment/toolchains/plan.hpp"

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/model/job.hpp"

namespace sandbox::environment {

void Plan::add(Step step) const {
  step.toolchain = toolchain;
  if (step.stage != Stage::system && step.workdir.empty()) step.workdir = folder.path();
  const auto is_same = [&](const Step& other) {
    return other.command == step.command && other.script == step.script && other.workdir == step.workdir &&
           other.stage == step.stage;
  };
  if (std::ranges::none_of(recipe.steps, is_same)) recipe.steps.push_back(std::move(step));
}

void Plan::depend_on(const std::string& path) const {
  if (folder.files().has(path)) recipe.inputs.insert(path);
}

void Plan::keep(const std::string& path, std::string bytes) const {
  depend_on(path);
  if (folder.files().has(path)) recipe.manifests[path] = std::move(bytes);
}

void Plan::keep_matching(const std::string& pattern) const {
  for (const auto& name : folder.matching(pattern)) keep(folder.path_of(name));
}

void Plan::require(const std::string& probe, const Strings& packages) const {
  auto step = install_system_packages(packages);
  if (wish.installed) {
    step.command = "look for " + quote_command(packages);
    step.script =
        "echo 'error: not found on the PATH of this machine. Ask the user to install that, or name an image "
        "as base_image, which needs a container engine' >&2; exit 1";
    step.access = Access::offline;
    step.user.clear();
  }
  step.script = fmt::format("if {{ {}; }} >/dev/null 2>&1; then exit 0; fi\n{}", probe, step.script);
  add(std::move(step));
}

std::string quoted_word(const std::string& word) { return quote_command({word}); }

std::string in_folder(const std::string& folder, const std::string& command) {
  if (folder.empty() || folder == ".") return command;
  return fmt::format("(cd {} && {})", quoted_word(folder.starts_with('-') ? "./" + folder : folder), command);
}

std::string in_environment(const std::string& name) { return join_path(kEnvironmentFolder, name); }

}  // namespace sandbox::environment

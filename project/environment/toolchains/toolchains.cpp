#include "project/environment/toolchains/toolchains.hpp"

#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/survey.hpp"

namespace sandbox::environment {
namespace {

/// A collection of unrelated projects would take too long to install.
constexpr std::size_t kMaxNeeds = 8;

std::string filled_in(std::string image, const Toolchain& toolchain, const ToolchainImages& images) {
  if (const auto chosen = images.find(toolchain.name); chosen != images.end()) image = chosen->second;
  RE2::GlobalReplace(&image, R"(\{version\})", toolchain.version);
  return image;
}

std::string image_for(const Need& need, const std::string& version, const ManifestWish& wish) {
  const auto other = need.kind.other_image != nullptr ? need.kind.other_image(need.folder) : "";
  return filled_in(other.empty() ? need.kind.image : other, {need.kind.name, version}, wish.images);
}

void warn_of_empty_submodules(const ProjectFiles& files, Recipe& recipe) {
  auto paths = captures(files.text(".gitmodules"), R"((?m)^\s*path\s*=\s*(.*\S))");
  std::erase_if(paths, [&](const std::string& path) { return !files.under(path).empty(); });
  if (paths.empty()) return;
  recipe.warnings.push_back(
      fmt::format("The project has git submodules that are not checked out: {}. If the tests need them, have "
                  "the user run `git submodule update --init --recursive`, and create a new experiment.",
                  printable(some_of(paths))));
}

void copy_from_own_image(const Plan& plan, const ToolchainKind& kind, const std::string& image) {
  constexpr const char* kScript = R"sh(mkdir -p /opt/toolchains /etc/profile.d
mv {0}/contents {1}
rm -r {0}
printf 'export %s\n' {2} >/etc/profile.d/sandbox-mcp-{3}.sh)sh";
  const auto place = "/opt/toolchains/" + kind.name;
  const auto folder = ".sandbox-mcp-loan-" + kind.name;
  auto variables = kind.copy.variables;
  for (auto& variable : variables) RE2::GlobalReplace(&variable, R"(\{\})", place);
  // The profile is for login shells, which start with a `PATH` of their own.
  plan.add({.command = fmt::format("copy {} from {}", kind.name, image),
            .script = fmt::format(kScript, folder, place, quote_command(variables), kind.name),
            .stage = Stage::system,
            .access = Access::offline,
            .user = "root",
            .loan = Loan{std::make_shared<const Recipe>(Recipe{.image = image}), kind.copy.folders, folder}});
  // First, so that what is installed with it goes ahead of it on the `PATH`.
  plan.recipe.variables.insert(plan.recipe.variables.begin(), variables.begin(), variables.end());
}

std::string asked_version(const Need& need, const Plan& plan) {
  const auto asked = need.kind.version != nullptr ? need.kind.version(plan) : "";
  return asked.empty() ? need.kind.default_version : asked;
}

/// The one whose image is used: the main one, unless another has its version only in its own image.
const Need& choose_host(const std::vector<Need>& needs) {
  const auto is_tied = [](const Need& need) {
    return need.kind.version != nullptr && need.kind.copy.folders.empty();
  };
  const auto tied = std::ranges::find_if(needs, is_tied);
  return tied == needs.end() ? needs.front() : *tied;
}

}  // namespace

Recipe from_manifests(const ProjectFiles& files, const ManifestWish& wish) {
  Recipe recipe;
  const auto workdir = Folder(files, "").folder(wish.workdir);
  auto needs = survey_needs(workdir);
  if (needs.empty()) return recipe;
  if (needs.size() > kMaxNeeds) {
    recipe.warnings.push_back(
        fmt::format("Only {} of the project's {} packages were installed. Pass a workdir to choose one.",
                    kMaxNeeds, needs.size()));
    needs.erase(needs.begin() + kMaxNeeds, needs.end());
  }
  recipe.source = EnvironmentSource::manifests;
  warn_of_empty_submodules(files, recipe);
  const auto& hosting = choose_host(needs);
  const auto& host = hosting.kind.name;
  for (const auto& need : needs) {
    Plan plan{recipe, need.kind.name, need.folder, wish, &need == needs.data(), &need == &hosting};
    need.kind.plan(plan);
  }

  // The toolchains are installed ahead of all that they install.
  const auto later_steps = std::exchange(recipe.steps, {});
  if (!wish.has_image)
    recipe.image = image_for(hosting, asked_version(hosting, {recipe, host, hosting.folder, wish}), wish);
  Strings listed;
  for (const auto& need : needs) {
    const auto& kind = need.kind;
    if (!add_once(listed, kind.name)) continue;
    const Plan plan{recipe, kind.name, need.folder, wish};
    if (wish.installed) {
      recipe.toolchains.push_back({kind.name, std::string(kHostImage)});
      if (std::ranges::count(later_steps, kind.name, &Step::toolchain) > 0)
        plan.require(kind.probe, kind.packages);
      continue;
    }
    const auto version = asked_version(need, plan);
    recipe.toolchains.push_back({kind.name, version});
    const auto own_image = image_for(need, version, wish);
    if (!wish.has_image && kind.name == host) continue;
    const bool is_copied = !wish.has_image && !kind.copy.folders.empty() && own_image != recipe.image;
    if (is_copied) copy_from_own_image(plan, kind, own_image);
    plan.require(kind.probe, kind.packages);
    if (wish.has_image || is_copied || own_image == recipe.image || version == kind.default_version) continue;
    recipe.warnings.push_back(fmt::format(
        "The project asks for {0} {1}, but the image is for {2}, so {0} has that system's version. If "
        "that matters, pass a base_image that has both, with environment \"auto\".",
        kind.name, version, host));
  }
  recipe.steps.insert(recipe.steps.end(), later_steps.begin(), later_steps.end());
  return recipe;
}

std::vector<std::string> toolchain_names() {
  Strings names;
  for (const auto make : kToolchainKinds) names.push_back(make().name);
  return names;
}

std::string image_of(const Toolchain& toolchain, const ToolchainImages& images) {
  for (const auto make : kToolchainKinds) {
    if (const auto kind = make(); kind.name == toolchain.name)
      return filled_in(kind.image, toolchain, images);
  }
  return "";
}

std::vector<Step> discovery_steps(const std::vector<Toolchain>& toolchains) {
  std::vector<Step> steps;
  for (const auto make : kToolchainKinds) {
    const auto kind = make();
    const auto is_it = [&](const Toolchain& toolchain) { return toolchain.name == kind.name; };
    if (kind.discovery.empty() || std::ranges::none_of(toolchains, is_it)) continue;
    steps.push_back({.command = "find the registries of " + kind.name,
                     .script = fmt::format("{}cd \"$scratch\"\n{}", kMakeScratch, kind.discovery),
                     .stage = Stage::system,
                     .access = Access::package_manager,
                     .toolchain = kind.name,
                     .may_fail = true});
  }
  return steps;
}

}  // namespace sandbox::environment

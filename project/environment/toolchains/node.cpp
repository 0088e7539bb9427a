#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/environment/toolchains/kinds.hpp"
#include "project/environment/toolchains/node_installed.hpp"
#include "project/environment/toolchains/node_managers.hpp"
#include "project/environment/toolchains/node_packages.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment {
namespace node {
namespace {

bool is_package(const Folder& folder) {
  const Package package{folder, folder.json("package.json")};
  const auto test = package.script("test");
  const bool only_checks = matches(
      test, R"((?:echo|exit|(?:npx )?(?:prettier|eslint|markdownlint|stylelint))\b[^&]*(?:&& exit \d)?)");
  const auto is_runner = [](const auto& entry) { return matches(entry.first, "vitest|jest|mocha|tap"); };
  return (!test.empty() && !only_checks) || !workspace_members(folder).empty() ||
         std::ranges::any_of(package.dependencies(), is_runner) ||
         (!package.script("build").empty() && package.manifest.contains("dependencies")) ||
         folder.has_any(R"((?:test/[^/]*|[^/]*\.test)\.[cm]?js)");
}

bool has_member(const Folder& root, const Folder& member) {
  return std::ranges::count(workspace_members(root), member) > 0;
}

std::string version(const Plan& plan) {
  static const std::map<std::string, std::string> long_term_lines{
      {"lts/erbium", "12"}, {"lts/fermium", "14"}, {"lts/gallium", "16"}, {"lts/hydrogen", "18"},
      {"lts/iron", "20"},   {"lts/jod", "22"},     {"lts/krypton", "24"}};
  const auto pin = find_pin(plan.folder, {"nodejs", "node"}, {".nvmrc", ".node-version"});
  if (const auto line = long_term_lines.find(to_lower(pin.text)); line != long_term_lines.end())
    return line->second;
  if (auto pinned = pinned_version(plan, pin); !pinned.empty()) return pinned;
  const auto manifest = plan.folder.json("package.json");
  if (auto pinned = text_at(manifest, "/volta/node"); is_version(pinned)) return pinned;
  const auto& runtime = value_at(manifest, "/devEngines/runtime");
  const auto range = text_at(runtime, "/name") == "node" ? text_at(runtime, "/version") : "";
  return best_in_range(range.empty() ? text_at(manifest, "/engines/node") : range,
                       {"22", "24", "20", "26", "18", "16", "14", "12"});
}

void install_manager(const Plan& plan, const Manager& manager) {
  if (manager.version.empty()) return;
  const bool is_modern_yarn = manager.program == "yarn" && !is_older(manager.version, "2");
  const auto command = fmt::format("npm install --global --prefix {} {}@{}", in_environment("node"),
                                   is_modern_yarn ? "@yarnpkg/cli-dist" : manager.program, manager.version);
  const auto wanted = manager.is_pinned ? fmt::format("{0} | {0}.*", manager.version) : "?*";
  plan.add_to_path(in_environment("node/bin"));
  plan.add({.command = command,
            .script = fmt::format("case $({} --version 2>/dev/null) in {}) ;; *) {} ;; esac", manager.program,
                                  wanted, command),
            .stage = Stage::system,
            .access = Access::package_manager});
}

void keep_manifests(const Plan& plan, const std::vector<Package>& packages, const Manager& manager) {
  const auto& root = plan.folder;
  plan.keep(root.path_of(manager.lockfile));
  plan.keep_matching(R"(\.npmrc|\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml|\.pnpmfile\.[cm]?js|bunfig\.toml)"
                     R"(|\.yarn/(?:releases|plugins|patches)/.*|patches/.*)");
  auto settings = root.text("pnpm-workspace.yaml") + root.text(".yarnrc.yml") + root.text(".yarnrc");
  for (const auto& package : packages) {
    // The project's own scripts need its source. No lockfile records them.
    auto manifest = package.manifest;
    if (manifest.is_object()) manifest.erase("scripts");
    const auto text = manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    plan.keep(package.folder.path_of("package.json"), text);
    plan.keep(package.folder.path_of(".npmrc"));
    for (const auto& name : captures(text, R"(([^\s"':#~]+\.(?:patch|diff|tgz|tar\.gz))\b)")) {
      plan.keep(package.folder.path_of(name));
    }
  }
  for (const auto& name : captures(settings, R"(([^\s"':]+\.(?:patch|diff|tgz|[cm]?js))\b)")) {
    plan.keep(root.path_of(name));
  }
}

/// A manager builds a dependency from git or a script even when it is told to run no scripts.
bool builds_dependencies(const Folder& root, const std::vector<Package>& packages, const Manager& manager) {
  const auto is_built = [](const auto& entry) {
    return mentions(entry.second, R"(^(?:git|bitbucket:|gist:|exec:|\w[\w.-]*/)|\.git\b|^https?:.*#)");
  };
  const auto has_one = [&](const Package& package) {
    return std::ranges::any_of(package.dependencies(), is_built);
  };
  return std::ranges::any_of(packages, has_one) ||
         mentions(
             root.text(manager.lockfile),
             R"((?m)^\s*"?(?:resolved|resolution)\b.*(?:\bgit[+:]|\.git#|codeload|gitHosted|type: git|@exec:))");
}

bool has_folder_dependency(const Package& package) {
  return std::ranges::any_of(package.dependencies(), [&](const auto& entry) {
    return entry.second.starts_with("file:") &&
           package.folder.folder(local_path(entry.second)).has("package.json");
  });
}

void install_dependencies(const Plan& plan, const std::vector<Package>& packages, const Manager& manager) {
  Step fetch{.command = manager.program + " install", .script = manager.fetch};
  Step build{.command = manager.program == "npm" || manager.program == "pnpm" ? manager.build : fetch.command,
             .script = fmt::format("{}export {}\n{}", manager.before_build, kLocalHeaders, manager.build)};
  if (!manager.copies_folders || std::ranges::none_of(packages, has_folder_dependency)) {
    // Without a lockfile, nothing tells what the dependencies depend on.
    const bool runs_code =
        manager.runs_code || manager.lockfile.empty() || builds_dependencies(plan.folder, packages, manager);
    fetch.stage = runs_code ? Stage::install : Stage::fetch;
    fetch.access = runs_code ? Access::open : Access::package_manager;
    build.stage = Stage::install;
    build.access = Access::open;
  }
  plan.add(fetch);
  plan.add(build);
}

void prepare_source(const Plan& plan, const std::vector<Package>& packages, const Manager& manager,
                    bool is_linked) {
  const auto& root = plan.folder;
  const auto builds = package_builds(root, packages, manager.program);
  const auto needs_links = [&](const Package& package) {
    return (package.folder != root && package.manifest.contains("bin")) || has_folder_dependency(package);
  };
  const bool links = !is_linked && !manager.link.empty() && std::ranges::any_of(packages, needs_links);
  const auto add = [&](const std::string& command, Access access) {
    plan.recipe.steps.push_back(
        {.command = command, .access = access, .toolchain = plan.toolchain, .may_fail = true});
  };
  const auto link = in_folder(root.path(), manager.link);
  if (links) add(link, Access::offline);
  for (const auto& package : packages) {
    if (package.folder != root && is_aside(root.name_of(package.folder.path()))) continue;
    for (const auto* name : {"postinstall", "prepare"}) {
      const auto command = in_folder(package.folder.path(), fmt::format("{} run {}", manager.program, name));
      // A sandbox has no repository to put git's hooks in.
      const bool is_needless = matches(package.script(name), R"(|(?:husky|simple-git-hooks|lefthook)[^&;]*)");
      if (!is_needless && std::ranges::count(builds, command, &Rebuild::command) == 0) {
        add(command, is_linked ? Access::offline : Access::registries);
        plan.recipe.steps.back().on_edit = OnEdit::repeat;
      }
    }
  }
  for (const auto& build : builds) {
    add(build.command, Access::offline);
    plan.recipe.rebuilds.push_back(build);
  }
  // A program may be among what was built.
  if (links && !builds.empty()) add(link, Access::offline);
}

/// Yarn has a default registry of its own.
constexpr const char* kDiscovery = R"sh(if command -v yarn >/dev/null; then
  echo '{}' >package.json
  yarn info --network-timeout 10000 is-number >/dev/null || yarn npm info is-number >/dev/null || :
fi
npm pack --ignore-scripts --no-update-notifier --fetch-retries=0 --cache cache is-number)sh";

void plan(Plan& plan) {
  const auto packages = read_packages(plan.folder);
  const auto manager = choose_manager(plan.folder);
  for (const auto* name : {"audit", "fund", "update_notifier"})
    plan.set(fmt::format("npm_config_{}=false", name));
  for (const auto& variable : manager.variables) plan.set(variable);
  keep_manifests(plan, packages, manager);
  const bool has_all =
      plan.wish.installed && is_installed(*plan.wish.installed, plan.folder, packages, manager);
  if (!has_all) {
    install_manager(plan, manager);
    install_dependencies(plan, packages, manager);
  }
  prepare_source(plan, packages, manager, has_all);
}

}  // namespace
}  // namespace node

ToolchainKind node_toolchain() {
  return {.name = "node",
          .image = "node:{version}",
          .default_version = "22",
          .manifests = R"(package\.json|pnpm-workspace\.yaml)",
          .frameworks = "npm|vitest|jest|mocha|tap|node:test",
          .probe = "command -v node && command -v npm",
          .packages = {"nodejs", "npm"},
          .copy = {{"/usr/local"}, {"PATH={}/bin:${PATH}"}},
          .is_package = node::is_package,
          .has_member = node::has_member,
          .version = node::version,
          .plan = node::plan,
          .discovery = node::kDiscovery};
}

}  // namespace sandbox::environment

#include "project/environment/toolchains/survey.hpp"

#include <functional>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"

namespace sandbox::environment {
namespace {

/// Those of all toolchains, in the folder and the two levels below it.
Strings manifests_near(const Folder& folder) {
  static const auto pattern = [] {
    Strings names;
    for (const auto make : kToolchainKinds) names.push_back(make().manifests);
    return "(?:[^/]+/){0,2}(?:" + join(names, "|") + ")";
  }();
  return folder.matching(pattern);
}

/// The main one first. Any other has to be a package.
std::vector<Need> needs_in(const Folder& folder) {
  std::vector<Need> needs;
  const auto manifests = manifests_near(folder);
  for (const auto make : kToolchainKinds) {
    auto kind = make();
    const auto is_its = [&](const std::string& name) { return matches(name, kind.manifests); };
    if (std::ranges::none_of(manifests, is_its) || (kind.has_common_manifest && !kind.is_package(folder)))
      continue;
    needs.push_back({std::move(kind), folder});
  }
  if (needs.size() < 2) return needs;
  const auto framework = test_runner_in(folder).value_or(TestRunner{}).framework;
  const auto is_package = [&](const Need& need) { return need.kind.is_package(folder); };
  auto main = std::ranges::find_if(
      needs, [&](const Need& need) { return matches(framework, need.kind.frameworks) && is_package(need); });
  if (main == needs.end()) main = std::ranges::find_if(needs, is_package);
  if (main != needs.end()) std::rotate(needs.begin(), main, main + 1);
  needs.erase(std::remove_if(needs.begin() + 1, needs.end(), std::not_fn(is_package)), needs.end());
  return needs;
}

/// The packages in the two levels below `home`, of toolchains that it does not use itself.
void add_needs_below(const Folder& home, std::vector<Need>& needs) {
  const auto manifests = manifests_near(home);
  for (const auto make : kToolchainKinds) {
    const auto kind = make();
    const auto is_at_home = [&](const Need& need) {
      return need.kind.name == kind.name && kind.is_package(home);
    };
    if (std::ranges::any_of(needs, is_at_home)) continue;
    std::set<std::string> names;
    for (const auto& file : manifests) {
      if (!matches(file, "(?:[^/]+/){1,2}(?:" + kind.manifests + ")")) continue;
      if (const std::string name(parent_of(file)); !is_aside(name)) names.insert(name);
    }
    Strings taken;
    for (const auto& name : names) {
      const auto holds_it = [&](const std::string& other) { return is_within(name, other); };
      if (std::ranges::any_of(taken, holds_it) || !kind.is_package(home.folder(name))) continue;
      taken.push_back(name);
      needs.push_back({kind, home.folder(name)});
    }
  }
}

/// The nearest folder with a manifest, though not a folder of tests that only lists their tools.
Folder home_of(const Folder& workdir) {
  for (const auto& folder : workdir.upwards()) {
    const auto is_there = [&](const Need& need) {
      return !is_aside(folder.path()) || need.kind.is_package(folder);
    };
    if (std::ranges::any_of(needs_in(folder), is_there)) return folder;
  }
  return workdir;
}

Folder workspace_root(const Need& need) {
  auto root = need.folder;
  if (need.kind.has_member == nullptr) return root;
  for (const auto& above : need.folder.upwards()) {
    if (above != root && need.kind.has_member(above, root)) root = above;
  }
  return root;
}

}  // namespace

std::vector<Need> survey_needs(const Folder& workdir) {
  const auto home = home_of(workdir);
  auto found = needs_in(home);
  const bool is_only_tools = found.size() == 1 && !found.front().kind.is_package(home);
  add_needs_below(home, found);
  if (is_only_tools && found.size() > 1) found.erase(found.begin());
  std::vector<Need> needs;
  for (auto& need : found) {
    need.folder = workspace_root(need);
    const auto is_same = [&](const Need& other) {
      return other.kind.name == need.kind.name && other.folder == need.folder;
    };
    if (std::ranges::none_of(needs, is_same)) needs.push_back(need);
  }
  return needs;
}

std::optional<TestRunner> test_runner_in(const Folder& folder) {
  const auto names =
      folder.matching("(?:(?:" + join({kTestFolders.begin(), kTestFolders.end()}, "|") + ")/)?[^/]+");
  return detect_test_runner({names.begin(), names.end()},
                            [&](const std::string& name) { return folder.text(name); });
}

}  // namespace sandbox::environment

#include "project/environment/toolchains/python_installed.hpp"

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment::python {
namespace {

/// By name. A version is empty where the installer left none in its record's name.
using Versions = std::map<std::string, std::string>;

/// None if the folder is no virtual environment.
Versions packages_in(const std::string& environment, const Installed& installed) {
  Versions versions;
  const auto libraries = join_path(environment, "lib");
  for (const auto& python : installed.names_in(libraries)) {
    for (const auto& name : installed.names_in(join_path(libraries, python) + "/site-packages")) {
      if (!name.ends_with(".dist-info") && !name.ends_with(".egg-info") && !name.ends_with(".egg-link"))
        continue;
      const auto parts = pieces_of(name.substr(0, name.rfind('.')), '-');
      if (!parts.empty()) versions[package_name(parts[0])] = parts.size() > 1 ? parts[1] : "";
    }
  }
  return versions;
}

bool is_met(const std::string& requirement, const Versions& versions) {
  const auto found = versions.find(package_name(requirement));
  // A marker may rule one out, and an address names no version.
  if (mentions(requirement, "[;:/]")) return true;
  if (found == versions.end()) return false;
  const auto range = capture(requirement, R"(^[\w.-]+\s*(?:\[[^\]]*\])?[\s(]*([<>=!~^][^#\\)]*))");
  return range.empty() || found->second.empty() || is_in_range(found->second, without(range, R"(\s--.*)"));
}

/// A lockfile has the packages of every system and extra, so only those that are installed count.
bool follows_lock(const Folder& folder, const Versions& versions) {
  const auto name = folder.first_of({"uv.lock", "poetry.lock", "pdm.lock"});
  if (name.empty()) return true;
  std::map<std::string, bool> has_locked_version;
  const auto lock = folder.toml(name);
  for (const auto& entry : value_at(lock, "/package")) {
    const auto found = versions.find(package_name(text_at(entry, "/name")));
    const bool is_own =
        !text_at(entry, "/source/editable").empty() || text_at(entry, "/source/type") == "directory";
    if (found != versions.end() && !is_own && entry.contains("version"))
      has_locked_version[found->first] |= found->second == text_at(entry, "/version");
  }
  return std::ranges::all_of(has_locked_version, [](const auto& it) { return it.second; });
}

}  // namespace

std::optional<ReadyEnvironment> find_installed(const Plan& plan, const Project& project, Strings required) {
  const auto& installed = plan.wish.installed;
  if (!installed) return std::nullopt;
  append(required, project.dependencies);
  append(required, captures(plan.folder.text("requirements.txt"), R"((?m)^(\w.*))"));

  auto names = installed->in(plan.folder.path());
  std::ranges::partition(names, [](const std::string& name) { return name == ".venv" || name == "venv"; });
  for (const auto& name : names) {
    const auto versions = packages_in(plan.folder.path_of(name), *installed);
    const auto is_there = [&](const std::string& line) { return is_met(line, versions); };
    if (!versions.empty() && std::ranges::all_of(required, is_there) && follows_lock(plan.folder, versions))
      return ReadyEnvironment{name, versions.contains(project.name)};
  }
  return std::nullopt;
}

}  // namespace sandbox::environment::python

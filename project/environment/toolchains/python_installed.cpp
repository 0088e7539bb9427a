#include "project/environment/toolchains/python_installed.hpp"

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment::python {
namespace {

struct Record {
  /// Empty where the installer left none in the record's name.
  std::string version;
  std::string path;
};
/// By the package's name.
using Records = std::map<std::string, Record>;

/// None if the folder is no virtual environment.
Records packages_in(const std::string& environment, const Installed& installed) {
  Records records;
  const auto libraries = join_path(environment, "lib");
  for (const auto& python : installed.names_in(libraries)) {
    const auto site = join_path(libraries, python) + "/site-packages";
    for (const auto& name : installed.names_in(site)) {
      if (!name.ends_with(".dist-info") && !name.ends_with(".egg-info") && !name.ends_with(".egg-link"))
        continue;
      const auto parts = pieces_of(name.substr(0, name.rfind('.')), '-');
      if (!parts.empty())
        records[package_name(parts[0])] = {parts.size() > 1 ? parts[1] : "", join_path(site, name)};
    }
  }
  return records;
}

bool is_met(const std::string& requirement, const Records& records) {
  const auto found = records.find(package_name(requirement));
  // A marker may rule one out, and an address names no version.
  if (mentions(requirement, "[;:/]")) return true;
  if (found == records.end()) return false;
  const auto range = capture(requirement, R"(^[\w.-]+\s*(?:\[[^\]]*\])?[\s(]*([<>=!~^][^#\\)]*))");
  return range.empty() || found->second.version.empty() ||
         is_in_range(found->second.version, without(range, R"(\s--.*)"));
}

/// A lockfile has the packages of every system and extra, so only those that are installed count.
bool follows_lock(const Folder& folder, const Records& records, const Installed& installed) {
  const auto name = folder.first_of({"uv.lock", "poetry.lock", "pdm.lock"});
  if (name.empty()) return true;
  std::map<std::string, bool> has_locked_version;
  const auto lock = folder.toml(name);
  for (const auto& entry : value_at(lock, "/package")) {
    const auto found = records.find(package_name(text_at(entry, "/name")));
    const bool is_own =
        !text_at(entry, "/source/editable").empty() || text_at(entry, "/source/type") == "directory";
    if (found != records.end() && !is_own && entry.contains("version"))
      has_locked_version[found->first] |= found->second.version == text_at(entry, "/version");
  }
  return std::ranges::all_of(has_locked_version, [&](const auto& it) {
    // Who installs with pip has chosen to do without the lockfile.
    return it.second || trim(installed.text(records.at(it.first).path + "/INSTALLER")) == "pip";
  });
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
    const auto records = packages_in(plan.folder.path_of(name), *installed);
    const auto is_there = [&](const std::string& line) { return is_met(line, records); };
    if (!records.empty() && std::ranges::all_of(required, is_there) &&
        follows_lock(plan.folder, records, *installed))
      return ReadyEnvironment{name, records.contains(project.name)};
  }
  return std::nullopt;
}

}  // namespace sandbox::environment::python

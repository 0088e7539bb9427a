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

/// The lines of a requirements file and of those that it includes, without comments and options.
Strings read_requirements(const Folder& folder, const Strings& names) {
  Strings lines;
  auto files = names;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto text = without(folder.text(files[index]), R"((?m)(?:^|[ \t])(?:#|--hash).*)");
    append(lines, captures(text, R"((?m)^(\w.*))"));
    for (const auto& other : captures(text, R"((?m)^(?:-r|--requirement)[ =]*(\S+))")) {
      const auto path = folder.path_of(join_path(parent_of(files[index]), other));
      if (folder.files().has(path)) add_once(files, folder.name_of(path));
    }
  }
  return lines;
}

/// Lines under different markers may ask for different versions of a package, and then one must hold.
bool are_met(const Strings& requirements, const Records& records, bool may_be_missing) {
  std::map<std::string, bool> holds_under_a_marker;
  for (const auto& line : requirements) {
    const auto wish = line.substr(0, line.find(';'));
    const bool has_marker = wish != line;
    // An address names no version.
    if (mentions(wish, "[:/]")) continue;
    const auto found = records.find(package_name(wish));
    if (found == records.end() && !has_marker && !may_be_missing) return false;
    if (found == records.end()) continue;
    const auto& version = found->second.version;
    const auto range = capture(wish, R"(^[\w.-]+\s*(?:\[[^\]]*\])?[\s(]*([<>=!~^][^\\)]*))");
    const bool holds = range.empty() || version.empty() || is_in_range(version, range);
    if (!holds && !has_marker) return false;
    if (has_marker) holds_under_a_marker[found->first] |= holds;
  }
  return std::ranges::all_of(holds_under_a_marker, [](const auto& it) { return it.second; });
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

/// The `RECORD` of an editable install names none of the project's files.
std::optional<std::string> find_source_of_copy(const Folder& folder, const std::string& record) {
  const auto modules = captures(record, R"((?m)^(\w[^,\n]*\.py),)");
  for (const auto* top : {"src", "lib", "python", ""}) {
    if (std::ranges::any_of(modules, [&](const std::string& it) { return folder.has(join_path(top, it)); }))
      return top;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ReadyEnvironment> find_installed(const Plan& plan, const Project& project, Strings required) {
  const auto& installed = plan.wish.installed;
  if (!installed) return std::nullopt;
  append(required, project.dependencies);
  append(required, read_requirements(plan.folder, {"requirements.txt"}));
  // Few developers install all that tests can use.
  const auto optional = read_requirements(plan.folder, test_needs(project).files);

  auto names = installed->in(plan.folder.path());
  std::ranges::partition(names, [](const std::string& name) { return name == ".venv" || name == "venv"; });
  for (const auto& name : names) {
    const auto records = packages_in(plan.folder.path_of(name), *installed);
    if (records.empty() || !are_met(required, records, false) || !are_met(optional, records, true) ||
        !follows_lock(plan.folder, records, *installed))
      continue;
    const auto own = records.find(project.name);
    if (own == records.end()) return ReadyEnvironment{name};
    return ReadyEnvironment{name, true,
                            find_source_of_copy(plan.folder, installed->text(own->second.path + "/RECORD"))};
  }
  return std::nullopt;
}

}  // namespace sandbox::environment::python

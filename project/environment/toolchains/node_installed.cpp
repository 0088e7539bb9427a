#include "project/environment/toolchains/node_installed.hpp"

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment::node {
namespace {

bool fits(const std::string& version, const std::string& range) {
  if (version == range) return true;
  if (const auto exact = capture(range, R"(^[=v]*(\d+\.\d+\.\d+[\w.+-]*)$)"); !exact.empty())
    return version == exact;
  // Only the lockfile knows what a tag or an address stands for.
  return !matches(range, R"([<>=~^v ]*\d[^/:]*)") || is_in_range(version, without(range, R"(\b-[\w.]+)"));
}

/// Those in which the package's imports are looked for, nearest first.
Strings module_folders(const Installed& installed, const Package& package) {
  Strings folders;
  for (const auto& folder : package.folder.upwards()) {
    if (auto path = folder.path_of("node_modules"); installed.has(path)) folders.push_back(std::move(path));
  }
  return folders;
}

bool has_dependency(const Installed& installed, const Package& package, const Strings& folders,
                    const std::string& name, const std::string& range) {
  for (const auto& folder : folders) {
    const auto place = join_path(folder, name);
    const auto version = installed.version_in(place + "/package.json");
    if (!version) continue;
    // A copy of one of the project's folders may be old.
    if (range.starts_with("file:") && package.folder.folder(local_path(range)).has("package.json"))
      return installed.is_link(place) && installed.text(folder + "/.modules.yaml").empty();
    return fits(*version, range);
  }
  return false;
}

bool follows_npms_lock(const Installed& installed, const Folder& root, const std::string& lockfile) {
  const auto lock = root.json(lockfile);
  std::map<std::string, const Json*> recorded;
  const auto record = installed.json(root.path_of("node_modules/.package-lock.json"));
  for (const auto& [place, entry] : value_at(record, "/packages").items()) recorded[place] = &entry;
  const auto holds = [&](const std::string& place, const Json& entry) {
    const auto wanted = text_at(entry, "/version");
    if (wanted.empty() || place.find("node_modules/") == std::string::npos) return true;
    if (const auto* known = recorded[place]; known != nullptr && text_at(*known, "/version") == wanted) {
      // Another commit or archive may have the same version.
      const auto* field = text_at(entry, "/resolved").starts_with("git") ? "/resolved" : "/integrity";
      return text_at(entry, field).empty() || text_at(*known, field).empty() ||
             text_at(entry, field) == text_at(*known, field);
    }
    const auto found = installed.version_in(root.path_of(place + "/package.json")).value_or("");
    return found == wanted ||
           (found.empty() && (entry.contains("optional") || entry.contains("devOptional")));
  };
  for (const auto& [place, entry] : value_at(lock, "/packages").items()) {
    if (!holds(place, entry)) return false;
  }
  // The lockfile's first format.
  for (const auto& [name, entry] :
       value_at(lock, lock.contains("packages") ? "/none" : "/dependencies").items()) {
    if (is_version(text_at(entry, "/version")) && !holds("node_modules/" + name, entry)) return false;
  }
  return true;
}

/// These managers record what they have installed. All of that must still be in the lockfile.
bool follows_other_lock(const Installed& installed, const Folder& root, const std::string& lockfile) {
  struct Record {
    const char* lockfile;
    const char* path;
    const char* installed;
    const char* locked;
  };
  constexpr const char* kIntegrity = R"(integrity: ([\w+/=-]+))";
  static constexpr auto kRecords = std::to_array<Record>({
      {"pnpm-lock.yaml", ".pnpm/lock.yaml", kIntegrity, kIntegrity},
      {"yarn.lock", ".yarn-integrity", R"re(": "(https?://[^"]+)")re", R"re((?m)^  resolved "([^"]+)")re"},
      {"yarn.lock", ".yarn-state.yml", R"re((?m)^"(.[^@"]*@npm:[^"]+)":)re",
       R"re((?m)^  resolution: "([^"]+)")re"},
  });
  return std::ranges::all_of(kRecords, [&](const Record& record) {
    if (lockfile != record.lockfile) return true;
    const auto listed = captures(root.text(lockfile), record.locked);
    const std::set<std::string> locked(listed.begin(), listed.end());
    const auto text = installed.text(root.path_of(fmt::format("node_modules/{}", record.path)));
    return std::ranges::all_of(captures(text, record.installed),
                               [&](const std::string& it) { return locked.contains(it); });
  });
}

/// Bun keeps no record. Its lockfile has a line for each package, which starts with that one's place.
bool follows_buns_lock(const Installed& installed, const Folder& root) {
  const auto lock = root.json("bun.lock");
  for (const auto& [name, entry] : value_at(lock, "/packages").items()) {
    const auto found =
        installed.version_in(root.path_of("node_modules/" + name + "/package.json")).value_or("");
    const auto wanted = capture(text_at(entry, "/0"), R"(.@(\d.*))");
    if (!found.empty() && !wanted.empty() && found != wanted) return false;
  }
  return true;
}

}  // namespace

bool is_installed(const Installed& installed, const Folder& root, const std::vector<Package>& packages,
                  const Manager& manager) {
  for (const auto& package : packages) {
    const auto folders = module_folders(installed, package);
    for (const auto* section : {"/dependencies", "/devDependencies"}) {
      for (const auto& [name, range] : value_at(package.manifest, section).items()) {
        if (!has_dependency(installed, package, folders, name, text_at(range, ""))) return false;
      }
    }
  }
  if (manager.lockfile.ends_with(".json")) return follows_npms_lock(installed, root, manager.lockfile);
  if (manager.lockfile == "bun.lock") return follows_buns_lock(installed, root);
  return follows_other_lock(installed, root, manager.lockfile);
}

}  // namespace sandbox::environment::node

#include "project/environment/dependencies.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/python_project.hpp"
#include "project/environment/toolchains/versions.hpp"
#include "project/results/test_results.hpp"

namespace sandbox::environment {
namespace {

/// By package, the ranges of which one must hold.
using WantedRanges = std::map<std::string, std::set<std::string>>;

WantedRanges wanted_by_node(const std::string& path, const std::string& text) {
  WantedRanges wanted;
  const auto document = text.empty() ? Json() : parse_json(path, text);
  for (const auto* section : {"/dependencies", "/devDependencies"}) {
    for (const auto& [name, range] : value_at(document, section).items()) {
      if (base_name(path) == "package.json") wanted["node_modules/" + name].insert(text_at(range, ""));
    }
  }
  for (const auto& [place, entry] : value_at(document, "/packages").items()) {
    if (place.starts_with("node_modules/") && entry.contains("version"))
      wanted[place].insert(text_at(entry, "/version"));
  }
  return wanted;
}

WantedRanges wanted_by_python(const std::string& path, const std::string& text) {
  static const RE2 locked(R"re((?m)^name = "([^"]+)"\nversion = "([^"]+)"\n(source = \{ [ev])?)re");
  // As a requirement is written in any file, or as Poetry has it.
  static const RE2 required(
      R"re((?m)(?:^|["'])[ \t]*([A-Za-z][\w.-]*)(?:\[[^\]]*\])? *\(?((?:[=<>~!]=|[<>]) *\d[\w.*,<>=!~ ]*|= "[\^~<>=]+\d[^"]*")())re");
  WantedRanges wanted;
  const auto plain = plain_text(text);
  re2::StringPiece rest(plain);
  for (std::string name, range, is_own;
       RE2::FindAndConsume(&rest, path.ends_with(".lock") ? locked : required, &name, &range, &is_own);) {
    if (is_own.empty())
      wanted[python::package_name(name)].insert(range.starts_with("= ") ? range.substr(2) : range);
  }
  return wanted;
}

struct InstalledPackage {
  std::string version;
  std::int64_t modified_ns = 0;
};

/// By name, from the first of these prefixes that has any.
std::map<std::string, InstalledPackage> python_packages(FileTree& tree, const Strings& prefixes) {
  static const RE2 record(R"(([^-]+)-([^-]+)\.dist-info)");
  std::map<std::string, InstalledPackage> packages;
  for (auto prefix = prefixes.begin(); prefix != prefixes.end() && packages.empty(); ++prefix) {
    Strings folders;
    tree.list({*prefix + "/lib"}, [&](const FileInfo& file) {
      if (base_name(file.path).starts_with("python"))
        append(folders, {file.path + "/site-packages", file.path + "/dist-packages"});
    });
    tree.list(folders, [&](const FileInfo& file) {
      if (std::string name, version;
          RE2::FullMatch(std::string(base_name(file.path)), record, &name, &version))
        packages[python::package_name(name)] = {version, file.modified_ns};
    });
  }
  return packages;
}

/// The list's own folder, and those above it.
Strings folders_above(const std::string& path, const std::string& name) {
  Strings folders;
  for (std::string_view step = path; !step.empty(); step = parent_of(step))
    folders.push_back(join_path(parent_of(step), name));
  return folders;
}

bool allows_version(const std::set<std::string>& ranges, const std::string& version) {
  return std::ranges::any_of(ranges, [&](const std::string& range) { return is_in_range(version, range); });
}

class InstallCheck {
 public:
  InstallCheck(const EditedList& list, std::int64_t built_at_ns, Guest& guest, std::set<std::string>& found)
      : list_(list), built_at_ns_(built_at_ns), guest_(guest), found_(found) {}

  void check() {
    const auto name = base_name(list_.path);
    if (name.ends_with(".json")) return check_node();
    if (!matches(std::string(name), "(?:yarn|bun|pnpm).*")) return check_python();
    if (list_.before != list_.now) check_date();
  }

 private:
  static bool has_changed(const WantedRanges& before, const WantedRanges::value_type& entry) {
    return !before.contains(entry.first) || before.at(entry.first) != entry.second;
  }

  void check_python() {
    auto installed = python_packages(guest_, folders_above(list_.path, ".venv"));
    if (installed.empty()) installed = python_packages(*guest_.root(), {"opt/venv", "usr/local"});
    const auto before = wanted_by_python(list_.path, list_.before);
    for (const auto& entry : wanted_by_python(list_.path, list_.now)) {
      const auto package = installed.find(entry.first);
      if (package != installed.end() &&
          (has_changed(before, entry) || package->second.modified_ns >= built_at_ns_) &&
          !allows_version(entry.second, package->second.version))
        found_.insert(entry.first);
    }
  }

  void check_node() {
    const auto before = wanted_by_node(list_.path, list_.before);
    const bool was_installed_again = last_install_ns() >= built_at_ns_;
    const auto manifest = parse_json(list_.path, list_.now);
    // An override has the last word, and is not read here.
    const bool has_overrides =
        manifest.contains("overrides") || manifest.contains("resolutions") || manifest.contains("pnpm");
    for (const auto& entry : wanted_by_node(list_.path, list_.now)) {
      const bool is_new = has_changed(before, entry);
      const bool is_range = matches(*entry.second.begin(), R"([<>=~^v ]*\d[^/:]*)") && !has_overrides;
      const bool may_differ = is_range && was_installed_again && !manifest.contains("packages");
      if (!is_new && !may_differ) continue;
      const auto version = is_range ? node_version(entry.first) : "";
      if (version.empty() && is_new) check_date();
      if (!version.empty() && !allows_version(entry.second, version))
        found_.insert(entry.first.substr(entry.first.find('/') + 1));
    }
  }

  std::string node_version(const std::string& place) {
    for (const auto& folder : folders_above(list_.path, place)) {
      const auto text = project::read_package_json(folder, guest_);
      if (!text.empty()) return text_at(Json::parse(text, nullptr, false), "/version");
    }
    return "";
  }

  /// Each of Node's package managers keeps a record, which every install writes.
  std::int64_t last_install_ns() {
    auto folders = folders_above(list_.path, "node_modules");
    append(folders, folders_above(list_.path, ".yarn"));
    std::int64_t last_ns = 0;
    guest_.list(folders, [&](const FileInfo& file) {
      if (base_name(file.path) != ".cache" && base_name(file.path) != ".vite")
        last_ns = std::max(last_ns, file.modified_ns);
    });
    return last_ns;
  }

  void check_date() {
    // An install writes the lists last, and a copy of a sandbox keeps whole seconds.
    constexpr std::int64_t kLeewayNs = 2'000'000'000;
    const auto installed_ns = last_install_ns();
    if (installed_ns < built_at_ns_ || installed_ns + kLeewayNs < list_.modified_ns)
      found_.insert(list_.path);
  }

  const EditedList& list_;
  std::int64_t built_at_ns_;
  Guest& guest_;
  std::set<std::string>& found_;
};

}  // namespace

bool lists_dependencies(const std::string& path) {
  static const RE2 list(
      R"((?:.*/)?(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|)"
      R"((?:yarn|bun|uv|poetry|pdm)\.lock|bun\.lockb|Pipfile|pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|)"
      R"([^/]*(?:requirements|constraints)[^/]*(?:/[^/]+)?\.txt))",
      RE2::Latin1);
  return RE2::FullMatch(path, list);
}

std::vector<std::string> find_uninstalled(const std::vector<EditedList>& lists, std::int64_t built_at_ns,
                                          Guest& guest) {
  std::set<std::string> found;
  for (const auto& list : lists) {
    try {
      InstallCheck(list, built_at_ns, guest, found).check();
    } catch (const BadDocument&) {
      found.insert(list.path);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace sandbox::environment

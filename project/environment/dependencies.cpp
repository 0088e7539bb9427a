#include "project/environment/dependencies.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/installed_python.hpp"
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

bool is_python_list(const std::string& path) {
  return !matches(std::string(base_name(path)), R"(.*\.json|(?:yarn|bun|pnpm).*)");
}

/// Every word that stands where a requirement could, which is more than the packages.
std::set<std::string> names_in_python_list(const std::string& text) {
  std::set<std::string> names;
  auto code = plain_text(text);
  RE2::GlobalReplace(&code, R"((?m)(^|\s)#.*)", "");
  for (const auto& word : captures(code, R"re((?m)(?:^|["'=:])[ \t]*([A-Za-z][\w.-]*))re"))
    names.insert(python::package_name(word));
  return names;
}

bool allows_version(const std::set<std::string>& ranges, const std::string& version) {
  return std::ranges::any_of(ranges, [&](const std::string& range) { return is_in_range(version, range); });
}

class InstallCheck {
 public:
  InstallCheck(const DependencyList& list, std::int64_t built_at_ns, Guest& guest,
               std::set<std::string>& found)
      : list_(list), built_at_ns_(built_at_ns), guest_(guest), found_(found) {}

  void check() {
    if (is_python_list(list_.path)) return check_python();
    installed_ns_ = last_install_ns();
    if (list_.path.ends_with(".json")) return check_node();
    if (list_.before != list_.now) check_date();
  }

 private:
  static bool has_changed(const WantedRanges& before, const WantedRanges::value_type& entry) {
    return !before.contains(entry.first) || before.at(entry.first) != entry.second;
  }

  void check_python() {
    const auto installed = InstalledPython(guest_, list_.path).packages();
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
    const bool was_installed_again = installed_ns_ >= built_at_ns_;
    const auto manifest = list_.now.empty() ? Json::object() : parse_json(list_.path, list_.now);
    // An override has the last word, and is not read here.
    const bool has_overrides =
        manifest.contains("overrides") || manifest.contains("resolutions") || manifest.contains("pnpm");
    const auto now = wanted_by_node(list_.path, list_.now);
    for (const auto& [place, ranges] : before) {
      const auto name = place.substr(place.find('/') + 1);
      const bool has_moved = value_at(manifest, "/optionalDependencies").contains(name) ||
                             value_at(manifest, "/peerDependencies").contains(name);
      if (!now.contains(place) && !has_moved && !node_version(place).empty()) check_date();
    }
    for (const auto& entry : now) {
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
    if (installed_ns_ < built_at_ns_ || installed_ns_ + kLeewayNs < list_.modified_ns)
      found_.insert(list_.path);
  }

  const DependencyList& list_;
  std::int64_t built_at_ns_;
  Guest& guest_;
  std::set<std::string>& found_;
  std::int64_t installed_ns_ = 0;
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

std::vector<std::string> find_uninstalled(const std::vector<DependencyList>& lists, std::int64_t built_at_ns,
                                          Guest& guest) {
  std::set<std::string> found;
  for (const auto& list : lists) {
    if (!list.is_edited) continue;
    try {
      InstallCheck(list, built_at_ns, guest, found).check();
    } catch (const BadDocument&) {
      found.insert(list.path);
    }
  }
  return {found.begin(), found.end()};
}

std::vector<std::string> find_unlisted(const std::vector<DependencyList>& lists, Guest& guest) {
  // An environment has these whatever its manifests say.
  std::set<std::string> listed{"pip", "setuptools", "wheel", "pytest"};
  std::string manifests;
  for (const auto& list : lists) {
    if (!is_python_list(list.path) || list.path.ends_with(".lock")) continue;
    listed.merge(names_in_python_list(list.now));
    manifests += to_lower(list.now);
  }
  std::set<std::string> found;
  for (const auto& list : lists) {
    if (!list.is_edited || !is_python_list(list.path)) continue;
    auto removed = names_in_python_list(list.before);
    std::erase_if(removed, [&, now = names_in_python_list(list.now)](const std::string& name) {
      return now.contains(name) || listed.contains(name);
    });
    if (!removed.empty()) found.merge(InstalledPython(guest, list.path).unneeded(removed, manifests));
  }
  return {found.begin(), found.end()};
}

}  // namespace sandbox::environment

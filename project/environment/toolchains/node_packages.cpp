#include "project/environment/toolchains/node_packages.hpp"

#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"

namespace sandbox::environment::node {
namespace {

constexpr std::size_t kMaxTestsRead = 50;
constexpr const char* kOutput = R"((?:\./)?(?:dist|build|out)(?:/.*)?)";

bool depends_on(const Package& package, const Package& other) {
  return &package != &other && package.dependencies().contains(text_at(other.manifest, "/name"));
}

std::vector<Package> in_build_order(const std::vector<Package>& packages) {
  std::map<std::string, const Package*> by_name;
  for (const auto& package : packages) by_name.emplace(text_at(package.manifest, "/name"), &package);
  std::vector<Package> ordered;
  std::set<const Package*> seen;
  const std::function<void(const Package&)> visit = [&](const Package& package) {
    if (!seen.insert(&package).second) return;
    for (const auto& [name, range] : package.dependencies()) {
      if (by_name.contains(name)) visit(*by_name.at(name));
    }
    ordered.push_back(package);
  };
  for (const auto& package : packages) visit(package);
  return ordered;
}

/// The files that others load from a package, if a build makes them.
Strings built_entries(const Package& package) {
  const auto& exports = value_at(package.manifest, "/exports");
  Json entries{exports.contains(".") ? exports.at(".") : exports, value_at(package.manifest, "/main"),
               value_at(package.manifest, "/bin")};
  Strings outputs;
  for (const auto& entry : entries.flatten()) {
    const auto name = text_at(entry, "");
    if (name.empty() || mentions(name, R"(\*|\.d\.[cm]?ts$)")) continue;
    if (matches(name, kOutput) ||
        package.folder.first_of({name, name + ".js", name + ".ts", name + "/index.js"}).empty()) {
      outputs.push_back(name);
    }
  }
  return outputs;
}

/// Some packages export their source as well, which is what their workspace loads.
bool has_only_built_entry(const Package& package, const Strings& outputs) {
  if (package.manifest.contains("main"))
    return std::ranges::count(outputs, text_at(package.manifest, "/main")) > 0;
  return package.manifest.contains("exports") && !mentions(package.manifest.at("exports").dump(), "/src/");
}

/// The test runner's settings, if they lead some imports straight to the source.
std::string test_aliases(const Folder& folder) {
  std::string settings;
  for (const auto& name : folder.matching(R"((?:vitest|jest)\.config\.[cm]?[jt]s)"))
    settings += folder.text(name);
  return capture(settings, "(?s)((?:alias|moduleNameMapper).*)");
}

/// By its name, its folder or the folder of its output, where most tests load the source.
bool own_tests_load(const Package& package, const Strings& outputs) {
  Strings targets{R"(\.\.(?:/\.\.)*/?)"};
  const auto own_name = RE2::QuoteMeta(text_at(package.manifest, "/name"));
  if (!mentions(test_aliases(package.folder), own_name + R"(\$?['"]?\s*[:,])"))
    targets.push_back(own_name + "(?:/.*)?");
  for (const auto& entry : outputs) {
    const auto output = capture(entry, R"(^(?:\./)?([\w-]+))");
    if (output != "src") targets.push_back(fmt::format(R"((?:\.\.?/)+{}(?:[/.].*)?)", output));
    if (mentions(package.script("test"), fmt::format(R"((?:^|[\s'"])(?:\./)?{}/)", output))) return true;
  }
  const RE2 import(fmt::format(R"((?:from|import|require)\s*\(?\s*['"](?:{})['"])", join(targets, "|")),
                   RE2::Latin1);
  const auto tests = package.folder.matching(
      R"((?:(?:.*/)?(?:tests?|__tests__|spec)/.*|test|.*[._-](?:test|spec))\.[cm]?[jt]sx?)");
  return std::ranges::any_of(tests | std::views::take(kMaxTestsRead), [&](const std::string& name) {
    const auto text = package.folder.text(name);
    // In `src`, the folder above is more source.
    return RE2::PartialMatch(name.starts_with("src/") ? without(text, R"(['"][./]+['"])") : text, import);
  });
}

bool tests_build(const Package& package) {
  return mentions(package.script("pretest") + " " + package.script("test"),
                  R"((?:^|[\s&;])(?:build|compile|prepare|tsc(?: -[bp]\b[^&;]*)?)\s*(?:$|[&;]))");
}

/// Only what the project holds, so that a build's output is never among its sources.
std::string sources_of(const Package& package) {
  std::set<std::string> folders;
  for (const auto& name : package.folder.matching(R"([^/]+/.*\.(?:[cm]?[jt]sx?|vue|svelte))")) {
    folders.insert(name.substr(0, name.find('/')));
  }
  Strings choices;
  for (const auto& name : package.folder.matching(R"([^/]*\.(?:[cm]?[jt]sx?|json))")) {
    if (!mentions(name, R"((?:^|[._-])(?:test|spec|lock)\.)")) choices.push_back(RE2::QuoteMeta(name));
  }
  for (const auto& folder : folders) {
    if (!is_aside(folder) && !matches(folder, kOutput)) choices.push_back(pattern_under(folder) + ".*");
  }
  return fmt::format("{}(?:{})", pattern_under(package.folder.path()), join(choices, "|"));
}

std::string build_script(const Package& package) {
  for (const auto* name : {"build", "compile", "prepare"}) {
    if (!package.script(name).empty() && !mentions(package.script(name), "^husky")) return name;
  }
  return "";
}

Rebuild addon_build(const Package& package, const std::string& manager) {
  const auto command =
      package.script("install").empty() ? "npm exec -c 'node-gyp rebuild'" : manager + " run install";
  return {in_folder(package.folder.path(), fmt::format("{} {}", kLocalHeaders, command)),
          pattern_under(package.folder.path()) + R"((?:binding\.gyp|.*\.(?:[ch](?:pp)?|cc)))"};
}

}  // namespace

std::map<std::string, std::string> Package::dependencies() const {
  std::map<std::string, std::string> found;
  for (const auto* table :
       {"/dependencies", "/devDependencies", "/optionalDependencies", "/peerDependencies"}) {
    for (const auto& item : value_at(manifest, table).items())
      found.emplace(item.key(), text_at(item.value(), ""));
  }
  return found;
}

std::vector<Folder> workspace_members(const Folder& root) {
  const auto manifest = root.json("package.json");
  auto globs = texts_at(root.yaml("pnpm-workspace.yaml"), "/packages");
  append(globs, texts_at(manifest, "/workspaces"));
  append(globs, texts_at(manifest, "/workspaces/packages"));
  auto members = root.members(globs, "package.json");
  std::erase(members, root);
  return members;
}

std::string local_path(const std::string& dependency) {
  if (dependency.starts_with("./") || dependency.starts_with("../")) return dependency;
  return capture(dependency, "^(?:file|link|portal):(.+)");
}

std::vector<Package> read_packages(const Folder& root) {
  auto folders = workspace_members(root);
  folders.insert(folders.begin(), root);
  std::vector<Package> packages;
  for (std::size_t index = 0; index < folders.size(); ++index) {
    const auto& package = packages.emplace_back(Package{folders[index], folders[index].json("package.json")});
    if (package.folder.has("package.json") && !package.manifest.is_object()) {
      throw BadDocument(package.folder.path_of("package.json"), 0, "it is not a JSON object");
    }
    for (const auto& [name, place] : package.dependencies()) {
      const auto other = package.folder.folder(local_path(place));
      if (other.has("package.json")) add_once(folders, other);
    }
  }
  return in_build_order(packages);
}

std::vector<Rebuild> package_builds(const Folder& root, const std::vector<Package>& packages,
                                    const std::string& manager) {
  const auto& top = *std::ranges::find(packages, root, &Package::folder);
  std::vector<Rebuild> builds;
  // Of the packages that are built, with those of what they may have bundled.
  std::map<const Package*, Strings> sources;
  Strings built_by_root;
  for (const auto& package : packages) {
    if (&package != &top && is_aside(root.name_of(package.folder.path()))) continue;
    if (package.folder.has("binding.gyp")) builds.push_back(addon_build(package, manager));
    const auto outputs = built_entries(package);
    if (outputs.empty()) continue;
    const bool is_used =
        std::ranges::any_of(packages, [&](const auto& user) { return depends_on(user, package); });
    if (!is_used && (tests_build(package) || !own_tests_load(package, outputs))) continue;
    Strings own{sources_of(package)};
    for (const auto& [other, theirs] : sources) {
      if (!depends_on(package, *other)) continue;
      for (const auto& pattern : theirs) add_once(own, pattern);
    }
    sources[&package] = own;
    if (const auto script = build_script(package); !script.empty()) {
      builds.push_back(
          {in_folder(package.folder.path(), fmt::format("{} run {}", manager, script)), join(own, "|")});
    } else if (has_only_built_entry(package, outputs)) {
      built_by_root.push_back(own.front());
    }
  }
  if (!built_by_root.empty() && !top.script("build").empty() && test_aliases(root).empty()) {
    builds.push_back({in_folder(root.path(), manager + " run build"), join(built_by_root, "|")});
  }
  return builds;
}

}  // namespace sandbox::environment::node

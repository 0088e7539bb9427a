#include "project/files/lending.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <re2/re2.h>

#include "core/base/paths.hpp"

namespace sandbox::project {
namespace {

struct PackageCache {
  /// A project needs it if it has a file of this name.
  std::string_view manifest;
  /// From the home folder. That is `usual_top`, unless `variable` has moved it, and then `below`.
  const char* usual_top;
  const char* variable;
  const char* below;
  bool is_addressed_by_content = false;
};

/// No cache of build results is among them, since that has parts of other projects.
constexpr auto kPackageCaches = std::to_array<PackageCache>({
    {"package.json", ".npm", "npm_config_cache", "_cacache", true},
    {"package.json", ".cache", "XDG_CACHE_HOME", "node/corepack"},
    {"pnpm-lock.yaml", ".local/share", "XDG_DATA_HOME", "pnpm/store", true},
    {"yarn.lock", ".yarn", "", "berry/cache", true},
    {"playwright.config.ts", ".cache", "XDG_CACHE_HOME", "ms-playwright"},
    {"playwright.config.js", ".cache", "XDG_CACHE_HOME", "ms-playwright"},
    {"pyproject.toml", ".cache", "XDG_CACHE_HOME", "pip/http-v2", true},
    {"requirements.txt", ".cache", "XDG_CACHE_HOME", "pip/http-v2", true},
    {"uv.lock", ".cache", "XDG_CACHE_HOME", "uv"},
    {"Cargo.toml", ".cargo", "CARGO_HOME", "registry"},
    {"go.mod", "go", "GOPATH", "pkg/mod"},
    {"pom.xml", ".m2", "", "repository"},
    {"mvnw", ".m2", "", "wrapper/dists"},
    {"build.gradle", ".gradle", "GRADLE_USER_HOME", "caches/modules-2"},
    {"build.gradle.kts", ".gradle", "GRADLE_USER_HOME", "caches/modules-2"},
    {"gradlew", ".gradle", "GRADLE_USER_HOME", "wrapper/dists"},
});

}  // namespace

bool holds_dependencies(const std::string& folder, const std::vector<FileInfo>& files) {
  static const RE2 mark(R"(pyvenv\.cfg|conda-meta|CMakeCache\.txt|meson-private|\.rustc_info\.json)",
                        RE2::Latin1);
  const auto is_mark = [](const FileInfo& file) {
    return RE2::FullMatch(std::string(base_name(file.path)), mark);
  };
  return base_name(folder) == "node_modules" || base_name(folder) == "vendor" ||
         std::ranges::any_of(files, is_mark);
}

bool is_installed_in_place(const std::string& path) {
  static const RE2 installed(R"((?s)(?:.*/)?(?:_version\.py|[^/]*\.(?:so|egg-info(?:/.*)?)))", RE2::Latin1);
  return RE2::FullMatch(path, installed);
}

std::vector<LentFolder> choose_lent_folders(const Experiment& experiment, const Selection& selection,
                                            const Settings& settings) {
  std::vector<LentFolder> lent;
  for (const auto& path : selection.installed)
    lent.push_back(
        {join_path(experiment.project_path.value(), path), join_path(experiment.workspace_path, path)});
  std::set<std::string_view> names;
  for (const auto& file : selection.files) names.insert(base_name(file.path));
  for (const auto& cache : kPackageCaches) {
    if (!names.contains(cache.manifest)) continue;
    const auto top = join_path(settings.home, cache.usual_top);
    const auto moved = settings.environment.find(cache.variable);
    const bool is_moved = moved != settings.environment.end() && moved->second.starts_with('/');
    std::error_code missing;
    const LentFolder folder{
        std::filesystem::canonical(join_path(is_moved ? moved->second : top, cache.below), missing),
        join_path(top, cache.below), cache.is_addressed_by_content};
    if (!missing && std::ranges::count(lent, folder) == 0) lent.push_back(folder);
  }
  return lent;
}

}  // namespace sandbox::project

#include "project/files/lending.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/files/caches.hpp"
#include "project/files/cargo_home.hpp"
#include "project/files/cargo_target.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

struct PackageCache {
  /// A project needs it if it has a file of this name.
  std::string_view manifest;
  /// From the home folder. That is `usual_top`, unless `variable` has moved it, and then `below`.
  const char* usual_top;
  const char* variable;
  const char* below;
  LentFolder::Kind kind = LentFolder::Kind::dependencies;
};

constexpr auto kByContent = LentFolder::Kind::content_store;

/// No cache of build results is among them, such as uv's, since that has parts of other projects.
constexpr auto kPackageCaches = std::to_array<PackageCache>({
    {"package.json", ".npm", "npm_config_cache", "_cacache", kByContent},
    {"package.json", ".cache", "XDG_CACHE_HOME", "node/corepack"},
    {"pnpm-lock.yaml", ".local/share", "XDG_DATA_HOME", "pnpm/store", kByContent},
    {"yarn.lock", ".yarn", "", "berry/cache", kByContent},
    {"playwright.config.ts", ".cache", "XDG_CACHE_HOME", "ms-playwright"},
    {"playwright.config.js", ".cache", "XDG_CACHE_HOME", "ms-playwright"},
    {"pyproject.toml", ".cache", "XDG_CACHE_HOME", "pip/http-v2", kByContent},
    {"requirements.txt", ".cache", "XDG_CACHE_HOME", "pip/http-v2", kByContent},
    {"Cargo.toml", ".cargo", "CARGO_HOME", "registry"},
    {"go.mod", "go", "GOPATH", "pkg/mod"},
    {"pom.xml", ".m2", "", "repository"},
    {"mvnw", ".m2", "", "wrapper/dists"},
    {"build.gradle", ".gradle", "GRADLE_USER_HOME", "caches/modules-2"},
    {"build.gradle.kts", ".gradle", "GRADLE_USER_HOME", "caches/modules-2"},
    {"gradlew", ".gradle", "GRADLE_USER_HOME", "wrapper/dists"},
});

constexpr PackageCache kClonedCrates{"Cargo.lock", ".cargo", "CARGO_HOME", "git"};

namespace fs = std::filesystem;

constexpr std::array kBuildMarks{"CMakeCache.txt", "meson-private", ".rustc_info.json"};

bool is_build_folder(const std::string& folder) {
  return std::ranges::any_of(kBuildMarks, [&](const char* mark) {
    std::error_code unknown;
    return fs::exists(join_path(folder, mark), unknown);
  });
}

/// CMake refuses a folder that was moved, or that knows the project by the path of a link.
bool was_made_here(const std::string& build) {
  static const RE2 place(R"((?m)^CMAKE_CACHEFILE_DIR:INTERNAL=(.*))", RE2::Latin1);
  std::string path;
  return !RE2::PartialMatch(read_host_file(build + "/CMakeCache.txt").value_or(""), place, &path) ||
         path == build;
}

bool is_quick_to_copy(const std::string& folder) {
  std::int64_t bytes_left = kGiB;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error),
       end;
       !error && entry != end && bytes_left > 0; entry.increment(error)) {
    std::error_code no_file;
    const auto size = entry->is_symlink(no_file) ? 0 : entry->file_size(no_file);
    // Making a file takes about as long as writing 32 KB to it.
    bytes_left -= 32 * kKiB + (no_file ? 0 : static_cast<std::int64_t>(size));
  }
  return bytes_left > 0;
}

std::optional<LentFolder> find_cache(const PackageCache& cache, const Settings& settings) {
  const auto top = join_path(settings.home, cache.usual_top);
  const auto moved = settings.environment.find(cache.variable);
  const bool is_moved = moved != settings.environment.end() && moved->second.starts_with('/');
  std::error_code missing;
  const LentFolder folder{fs::canonical(join_path(is_moved ? moved->second : top, cache.below), missing),
                          join_path(top, cache.below), cache.kind};
  return missing ? std::nullopt : std::optional(folder);
}

}  // namespace

bool holds_dependencies(const std::string& folder, const std::vector<FileInfo>& files) {
  const auto is_mark = [](const FileInfo& file) {
    const auto name = base_name(file.path);
    return name == "pyvenv.cfg" || name == "conda-meta" || std::ranges::count(kBuildMarks, name) > 0;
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
  for (const auto& path : selection.installed) {
    LentFolder folder{join_path(experiment.project_path.value(), path),
                      join_path(experiment.workspace_path, path)};
    if (is_build_folder(folder.source)) {
      if (!was_made_here(folder.source)) continue;
      if (!is_quick_to_copy(folder.source)) {
        // In place of any other, the sandbox builds its own, which the cache keeps.
        std::ranges::move(lend_compiled_crates(folder), std::back_inserter(lent));
        continue;
      }
      folder.kind = LentFolder::Kind::build;
    }
    lent.push_back(std::move(folder));
  }
  std::set<std::string_view> names;
  std::string locked_crates;
  for (const auto& file : selection.files) {
    if (is_among_test_inputs(file.path)) continue;
    names.insert(base_name(file.path));
    if (base_name(file.path) == kClonedCrates.manifest)
      locked_crates += read_host_file(join_path(experiment.project_path.value(), file.path)).value_or("");
  }
  for (const auto& cache : kPackageCaches) {
    const auto folder = names.contains(cache.manifest) ? find_cache(cache, settings) : std::nullopt;
    if (folder && std::ranges::count(lent, *folder) == 0) lent.push_back(*folder);
  }
  if (const auto clones = locked_crates.empty() ? std::nullopt : find_cache(kClonedCrates, settings))
    std::ranges::move(lend_cloned_crates(*clones, locked_crates), std::back_inserter(lent));
  return lent;
}

}  // namespace sandbox::project

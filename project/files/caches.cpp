#include "project/files/caches.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "core/base/paths.hpp"

namespace sandbox::project {

bool is_among_test_inputs(std::string_view path) {
  static const RE2 folder(R"((?i)(^|/)(_*(fixtures?|test[-_]?data)_*|tests?/(data|cases|resources))/)",
                          RE2::Latin1);
  return RE2::PartialMatch(std::string(path), folder);
}

bool has_cache_name(std::string_view path, bool is_folder) {
  static const RE2 file(R"(.*\.py[co]|\.DS_Store|\.coverage|\.eslintcache)", RE2::Latin1);
  static const RE2 folder(
      R"(__pycache__|__pypackages__|.*\.egg-info|\.\w+[-_]cache|\.(cache|venv|tox|nox|eggs|hypothesis|pixi|)"
      R"(ipynb_checkpoints|nyc_output|npm|pnpm-store|next|nuxt|turbo|svelte-kit|gradle|terraform|ccache|rustup))",
      RE2::Latin1);
  // The stores of a user whose home is the workspace.
  static const RE2 store(
      R"((.*/)?(\.m2/repository|\.cargo/(registry|git)|\.yarn/(cache|berry|unplugged)|\.bun/install|)"
      R"(\.local/(share|state)/(pnpm|uv|virtualenvs?)|\.nuget/packages|go/pkg/(mod|sumdb)))",
      RE2::Latin1);
  constexpr std::size_t kLongestStore = 40;
  const auto name = base_name(path);
  const bool has_the_name =
      name == "node_modules" || RE2::FullMatch(re2::StringPiece(name), is_folder ? folder : file) ||
      (is_folder &&
       RE2::FullMatch(re2::StringPiece(path.substr(path.size() - std::min(path.size(), kLongestStore))),
                      store));
  return has_the_name && (name == "__pycache__" || !is_among_test_inputs(path));
}

FolderUse use_of_folder(const std::vector<FileInfo>& files, const ReadSmallFile& read) {
  const auto find = [&](std::string_view name, FileKind kind) -> const FileInfo* {
    const auto found = std::ranges::find_if(files, [&](const FileInfo& file) {
      return file.kind == kind && file.path.ends_with(name) && base_name(file.path) == name;
    });
    return found == files.end() ? nullptr : &*found;
  };
  const auto has_file = [&](std::string_view name) { return find(name, FileKind::file) != nullptr; };
  const auto has_folder = [&](std::string_view name) { return find(name, FileKind::folder) != nullptr; };

  if (!files.empty() && is_among_test_inputs(files.front().path)) return FolderUse::ordinary;
  // Before the tag, which virtualenv and uv write too.
  if (has_file("pyvenv.cfg") && (has_folder("bin") || has_folder("lib") || has_folder("Scripts"))) {
    const bool is_alone = std::ranges::all_of(files, [](const FileInfo& file) {
      return is_part_of_environment(file.path) || base_name(file.path) == ".gitignore";
    });
    return is_alone ? FolderUse::cache : FolderUse::shared_with_environment;
  }
  if (const auto* tag = find("CACHEDIR.TAG", FileKind::file);
      tag != nullptr &&
      read(tag->path).value_or("").starts_with("Signature: 8a477f597d28d172789f06886806bc55")) {
    return FolderUse::cache;
  }
  static const RE2 pnpm_store(R"((?s)(.*/)?[^/]*(pnpm|store)[^/]*/v\d+/files)", RE2::Latin1);
  const auto* packages = find("files", FileKind::folder);
  const bool is_pnpm_store = packages != nullptr && RE2::FullMatch(packages->path, pnpm_store);
  const bool is_cmake_build =
      has_file("CMakeCache.txt") && has_folder("CMakeFiles") && !has_file("CMakeLists.txt");
  const bool is_go_cache = has_file("trim.txt") && has_folder("00") && has_folder("ff");
  const bool is_installed =
      has_file(".package-lock.json") || has_file(".modules.yaml") || has_file(".yarn-integrity") ||
      has_file(".yarn-state.yml") ||
      (has_folder(".bin") && base_name(parent_of(files.front().path)) == "node_modules");
  if (is_pnpm_store || is_go_cache || is_installed) return FolderUse::cache;
  return is_cmake_build || has_folder("conda-meta") ? FolderUse::build : FolderUse::ordinary;
}

bool is_part_of_environment(std::string_view path) {
  static const RE2 part(
      R"(bin|Scripts|[Ll]ib|lib64|[Ii]nclude|share|etc|man|pyvenv\.cfg|CACHEDIR\.TAG|\.lock)");
  return RE2::FullMatch(std::string(base_name(path)), part);
}

}  // namespace sandbox::project

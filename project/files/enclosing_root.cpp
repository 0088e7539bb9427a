#include "project/files/enclosing_root.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/paths.hpp"
#include "project/files/compiled_pattern.hpp"
#include "project/files/path_lists.hpp"
#include "project/git/repository.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

/// Each field is a regular expression.
struct RootMark {
  /// The name of the file in the root, and something that its text has.
  const char* name;
  const char* text;
  /// A name in the project which shows that the mark bears on it.
  const char* in_project;
  /// A name at the project's top with which it stands on its own.
  const char* unless = "";
};

constexpr const char* kScriptFile = R"(package\.json|deno\.jsonc?|.*\.[cm]?[jt]sx?)";
constexpr const char* kPythonFile = R"(pyproject\.toml|.*\.py)";
constexpr const char* kGradleSettings = R"(settings\.gradle(\.kts)?)";

constexpr std::array kRootMarks{
    RootMark{R"(pnpm-workspace\.yaml|(lerna|nx|turbo|rush)\.json)", "", kScriptFile,
             R"(pnpm-workspace\.yaml)"},
    RootMark{R"(package\.json)", R"re("(workspaces|jest|mocha|ava)"\s*:\s*[\[{])re", kScriptFile},
    RootMark{R"(package\.json)", R"("test"\s*:)", kScriptFile, R"(package\.json)"},
    RootMark{R"(deno\.jsonc?)", R"("workspace"\s*:)", kScriptFile},
    RootMark{R"((jest|vitest)\.(config|workspace|preset)\.\w+|\.mocharc\.\w+|tsconfig\.base\.json)", "",
             kScriptFile},
    RootMark{R"(conftest\.py|\.?pytest\.(ini|toml))", "", kPythonFile},
    RootMark{R"(pyproject\.toml)", R"((?m)^\s*\[tool\.(pytest|uv\.workspace))", kPythonFile},
    RootMark{R"(tox\.ini|setup\.cfg)", R"((?m)^\W*\[(tool:)?pytest\])", kPythonFile},
    RootMark{R"(Cargo\.toml)", R"((?m)^\W*\[workspace[\].])", R"(Cargo\.toml|.*\.rs)"},
    RootMark{R"(Cargo\.toml)", "", R"(.*\.rs)", R"(Cargo\.toml)"},
    RootMark{R"(go\.work)", "", R"(go\.mod|.*\.go)", R"(go\.work)"},
    RootMark{R"(go\.mod)", "", R"(.*\.go)", R"(go\.mod)"},
    RootMark{R"(pom\.xml)", R"(<modules>|<packaging>\s*pom)", R"(pom\.xml)"},
    RootMark{kGradleSettings, "", R"(.*\.(gradle|kts|kt|java))", kGradleSettings},
    RootMark{R"(CMakeLists\.txt)", R"((?i)add_subdirectory|enable_testing)", R"(CMakeLists\.txt)"},
    RootMark{R"(.*\.slnx?|Directory\.(Build|Packages)\.props)", "", R"(.*\.(cs|fs|vb)proj)"},
    RootMark{R"(Gemfile|\.rspec)", "", R"(.*\.(rb|gemspec))", "Gemfile"},
    RootMark{R"(phpunit\.xml(\.dist)?)", "", R"(composer\.json|.*\.php)", R"(phpunit\.xml(\.dist)?)"},
    RootMark{R"(mix\.exs)", "apps_path", R"(mix\.exs)"},
    RootMark{R"((MODULE|WORKSPACE)\.bazel|WORKSPACE)", "", R"(BUILD(\.bazel)?)"},
};

using Files = std::vector<FileInfo>;

/// The paths of those that are no folder, and whose names match.
std::vector<std::string> find_named(const Files& files, const char* pattern) {
  const auto name = compiled_pattern(pattern);
  std::vector<std::string> paths;
  for (const auto& file : files) {
    if (file.kind != FileKind::folder && RE2::FullMatch(std::string(base_name(file.path)), *name))
      paths.push_back(file.path);
  }
  return paths;
}

/// Enough of the project to tell its languages: the top, and the first few folders in it.
Files sample_of(const std::string& project, Files files) {
  constexpr int kMostFolders = 30;
  int folders = 0;
  for (std::size_t index = 0; index < files.size() && folders < kMostFolders; ++index) {
    const auto name = base_name(files[index].path);
    if (files[index].kind != FileKind::folder || name.starts_with('.') || name == "node_modules") continue;
    ++folders;
    std::ranges::move(list_host_folder(project, files[index].path).value_or(Files{}),
                      std::back_inserter(files));
  }
  return files;
}

std::vector<std::string> marks_in(const std::string& root, std::span<const RootMark> marks) {
  const auto files = list_host_folder(root, "").value_or(Files{});
  std::vector<std::string> found;
  for (const auto& mark : marks) {
    for (const auto& path : find_named(files, mark.name)) {
      const auto text = read_host_file(join_path(root, path)).value_or("");
      if (RE2::PartialMatch(text, *compiled_pattern(mark.text)) && std::ranges::count(found, path) == 0) {
        found.push_back(path);
      }
    }
  }
  return found;
}

/// The folders above the project that could be one themselves, nearest first.
std::vector<std::string> folders_above(const std::string& project, const Settings& settings) {
  constexpr std::size_t kLevelsWithoutGit = 3;
  const auto top = find_work_tree(project);
  const auto denied = protected_folders(settings);
  std::vector<std::string> folders;
  for (auto folder = parent_of(project); !folder.empty(); folder = parent_of(folder)) {
    const bool is_beyond = top.empty() ? folders.size() == kLevelsWithoutGit : !is_within(folder, top);
    if (is_beyond || is_within(settings.home, folder) || is_in_any(std::string(folder), denied)) break;
    folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace

std::optional<std::string> notice_of_enclosing_root(const Experiment& experiment, const Settings& settings) {
  if (!experiment.project_path) return std::nullopt;
  const auto& project = *experiment.project_path;
  const auto folders = folders_above(project, settings);
  if (std::ranges::all_of(folders, [&](const auto& it) { return marks_in(it, kRootMarks).empty(); }))
    return std::nullopt;
  const auto top = list_host_folder(project, "").value_or(Files{});
  const auto sample = sample_of(project, top);
  std::vector<RootMark> marks;
  std::ranges::copy_if(kRootMarks, std::back_inserter(marks), [&](const RootMark& mark) {
    return !find_named(sample, mark.in_project).empty() && find_named(top, mark.unless).empty();
  });

  // The outermost has the others in it.
  for (const auto& root : std::views::reverse(folders)) {
    const auto found = marks_in(root, marks);
    if (found.empty()) continue;
    const auto& allowed = settings.allowed_project_roots;
    const bool is_allowed = allowed.empty() || is_within_any(root, allowed);
    return fmt::format(
        "This project is one part of {0}, whose {1} the sandbox lacks, so tests may run without their "
        "settings "
        "or sibling packages. Create an experiment with project_path \"{0}\" and workdir \"{2}\".{3}",
        root, some_of(found), join_path(project.substr(root.size() + 1), experiment.workdir),
        is_allowed ? "" : " The user must first add that root to SANDBOX_MCP_ALLOWED_PROJECT_ROOTS.");
  }
  return std::nullopt;
}

}  // namespace sandbox::project

#include "project/results/failure_paths.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/results/test_report/manifest.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/tree_search.hpp"

namespace sandbox::project {
namespace {

constexpr int kMaxSearchDepth = 24;
constexpr std::size_t kMaxNamesakes = 2000;
/// Each is a round trip to the sandbox.
constexpr std::size_t kMaxCandidatesRead = 50;

bool ends_with_path(std::string_view path, std::string_view end) {
  return path.ends_with(end) && (path.size() == end.size() || path[path.size() - end.size() - 1] == '/');
}

std::string read_source(const std::string& path, FileTree& tree) {
  std::string text;
  tree.read(path, Links::refuse, kMiB, [&](std::string_view bytes) { text += bytes; });
  return text;
}

/// pnpm names a package by its folder, and Java's packages are folders.
bool is_in_folder_of(const std::string& path, const std::string& end, std::string package) {
  if (package.empty() || path.ends_with(".go")) return false;
  if (ends_with_path(path, join_path(package, end))) return true;
  // What follows the package is a class and a method.
  std::ranges::replace(package, '.', '/');
  const auto folder = parent_of(parent_of(package));
  return !folder.empty() && ends_with_path(path, join_path(folder, end));
}

/// Go names a package by its import path, and Turborepo and Yarn by the name in its manifest.
bool is_in_module_of(const std::string& path, const std::string& end, const std::string& package,
                     FileTree& tree) {
  static const test_report::Pattern module_line(R"((?m)^(?:\xef\xbb\xbf)?\s*module\s+"?([^\s"]+))");
  if (package.empty()) return false;
  if (!path.ends_with(".go")) {
    const auto manifest = read_source(path.substr(0, path.size() - end.size()) + "package.json", tree);
    return test_report::Manifest(manifest).text_at("name") == package;
  }
  const auto folder = parent_of(path);
  for (auto root = folder;; root = parent_of(root)) {
    const auto text = read_source(join_path(root, "go.mod"), tree);
    if (const auto found = module_line.find(text)) {
      return normalise_path(join_path(found[1], folder.substr(root.size()))) == normalise_path(package);
    }
    if (root.empty()) return false;
  }
}

bool defines_test(const std::string& path, const std::string& test, FileTree& tree) {
  static const test_report::Pattern last_part(R"(^(?:\[.*?\] )?(?:.*(?:::| > | \xe2\x80\xba ))?([^\[]+))");
  const auto found = last_part.find(test);
  return found && test_report::contains(read_source(path, tree), found[1]);
}

void choose_file(TestFailure& failure, std::vector<std::string> candidates, const std::string& workdir,
                 FileTree& tree) {
  const auto end = normalise_path(*failure.file).substr(1);
  const auto from_workdir = normalise_path(join_path(workdir, *failure.file)).substr(1);
  std::erase_if(candidates, [&](const std::string& path) { return !ends_with_path(path, end); });
  // Each rule decides only among those that the rules before it left.
  const auto prefer = [&](const std::function<bool(const std::string&)>& fits) {
    if (candidates.size() < 2) return;
    auto fitting = candidates;
    std::erase_if(fitting, std::not_fn(fits));
    if (!fitting.empty()) candidates = std::move(fitting);
  };
  const auto may_read = [&] { return candidates.size() <= kMaxCandidatesRead; };
  prefer([&](const auto& path) { return is_in_folder_of(path, end, failure.package); });
  prefer([&](const auto& path) { return may_read() && is_in_module_of(path, end, failure.package, tree); });
  prefer([&](const auto& path) { return workdir.empty() || is_within(path, workdir); });
  prefer([&](const auto& path) { return may_read() && defines_test(path, failure.name, tree); });
  prefer([&](const auto& path) { return path == from_workdir; });
  if (candidates.size() == 1) failure.file = candidates[0];
}

}  // namespace

void resolve_failure_paths(std::vector<TestFailure>& failures, const std::string& top,
                           const std::string& workdir, FileTree& tree) {
  std::vector<TestFailure*> relative;
  std::set<std::string, std::less<>> names;
  for (auto& failure : failures) {
    if (!failure.file || failure.is_from_top) continue;
    if (failure.file->starts_with(top + "/")) {
      failure.file->erase(0, top.size() + 1);
    } else if (!failure.file->starts_with('/')) {
      relative.push_back(&failure);
      names.emplace(base_name(*failure.file));
    }
  }
  if (relative.empty()) return;
  std::vector<std::string> namesakes;
  search_tree(tree, "", kMaxSearchDepth,
              {"node_modules", ".git", "site-packages", "__pycache__", "CMakeFiles", ".pnpm-store"},
              [&](const FileInfo& file) {
                if (file.kind != FileKind::folder && names.contains(base_name(file.path)))
                  namesakes.push_back(file.path);
                return namesakes.size() <= kMaxNamesakes;
              });
  for (auto* failure : relative) choose_file(*failure, namesakes, workdir, tree);
}

}  // namespace sandbox::project

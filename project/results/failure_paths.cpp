#include "project/results/failure_paths.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <utility>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "project/results/test_report/detection/manifest.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::project {
namespace {

constexpr std::int64_t kMaxEntriesSearched = 200'000;
constexpr std::size_t kMaxSearchDepth = 24;
constexpr std::size_t kMaxNamesakes = 2000;
/// Each is a round trip to the sandbox.
constexpr std::size_t kMaxCandidatesRead = 50;

struct SearchedEnough {};

bool may_hold_sources(std::string_view folder) {
  constexpr std::array<std::string_view, 6> kInstalled{"node_modules", ".git",       "site-packages",
                                                       "__pycache__",  "CMakeFiles", ".pnpm-store"};
  return std::ranges::find(kInstalled, base_name(folder)) == kInstalled.end();
}

bool ends_with_path(std::string_view path, std::string_view end) {
  return path.ends_with(end) && (path.size() == end.size() || path[path.size() - end.size() - 1] == '/');
}

std::vector<std::string> find_files_named(const std::set<std::string, std::less<>>& names, FileTree& tree) {
  std::vector<std::string> files;
  std::vector<std::string> folders{""};
  std::int64_t entries = 0;
  const auto observe = [&](FileInfo file) {
    if (++entries > kMaxEntriesSearched || files.size() > kMaxNamesakes) throw SearchedEnough{};
    if (file.kind == FileKind::folder) {
      if (may_hold_sources(file.path)) folders.push_back(std::move(file.path));
    } else if (names.contains(base_name(file.path))) {
      files.push_back(std::move(file.path));
    }
  };
  try {
    for (std::size_t depth = 0; depth < kMaxSearchDepth && !folders.empty(); ++depth) {
      tree.list(std::exchange(folders, {}), observe);
    }
  } catch (const SearchedEnough&) {
    return files;
  }
  return files;
}

class PathResolver {
 public:
  PathResolver(std::string workdir, std::vector<std::string> namesakes, FileTree& tree)
      : workdir_(std::move(workdir)), namesakes_(std::move(namesakes)), tree_(tree) {}

  void resolve(TestFailure& failure) {
    const auto end = normalise_path(*failure.file).substr(1);
    const auto from_workdir = normalise_path(join_path(workdir_, *failure.file)).substr(1);
    auto candidates = namesakes_;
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
    prefer([&](const auto& path) { return may_read() && is_in_module_of(path, end, failure.package); });
    prefer([&](const auto& path) { return workdir_.empty() || is_within(path, workdir_); });
    prefer([&](const auto& path) { return may_read() && defines(path, failure.name); });
    prefer([&](const auto& path) { return path == from_workdir; });
    if (candidates.size() == 1) failure.file = candidates[0];
  }

 private:
  std::string read(const std::string& path) {
    std::string text;
    tree_.read(path, Links::refuse, kMiB, [&](std::string_view bytes) { text += bytes; });
    return text;
  }

  /// pnpm names a package by its folder, and Java's packages are folders.
  static bool is_in_folder_of(const std::string& path, const std::string& end, std::string package) {
    if (package.empty() || path.ends_with(".go")) return false;
    if (ends_with_path(path, join_path(package, end))) return true;
    // What follows the package is a class and a method.
    std::ranges::replace(package, '.', '/');
    const auto folder = parent_of(parent_of(package));
    return !folder.empty() && ends_with_path(path, join_path(folder, end));
  }

  /// Go names a package by its import path, and Turborepo and Yarn by the name in its manifest.
  bool is_in_module_of(const std::string& path, const std::string& end, const std::string& package) {
    static const test_report::Pattern module_line(R"((?m)^(?:\xef\xbb\xbf)?\s*module\s+"?([^\s"]+))");
    if (package.empty()) return false;
    if (!path.ends_with(".go")) {
      const auto manifest = read(path.substr(0, path.size() - end.size()) + "package.json");
      return test_report::Manifest(manifest).text_at("name") == package;
    }
    const auto folder = parent_of(path);
    for (auto root = folder;; root = parent_of(root)) {
      const auto text = read(join_path(root, "go.mod"));
      if (const auto found = module_line.find(text)) {
        return normalise_path(join_path((*found)[1], folder.substr(root.size()))) == normalise_path(package);
      }
      if (root.empty()) return false;
    }
  }

  bool defines(const std::string& path, const std::string& test) {
    static const test_report::Pattern last_part(R"(^(?:\[.*?\] )?(?:.*(?:::| > | \xe2\x80\xba ))?([^\[]+))");
    const auto found = last_part.find(test);
    return found && read(path).find((*found)[1]) != std::string::npos;
  }

  std::string workdir_;
  std::vector<std::string> namesakes_;
  FileTree& tree_;
};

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
  PathResolver resolver(workdir, find_files_named(names, tree), tree);
  for (auto* failure : relative) resolver.resolve(*failure);
}

}  // namespace sandbox::project

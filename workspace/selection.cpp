#include "workspace/selection.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "core/globs.hpp"
#include "core/paths.hpp"
#include "core/policy/paths.hpp"
#include "workspace/host_tree.hpp"
#include "workspace/repository.hpp"

namespace sandbox::workspace {
namespace {

constexpr std::size_t kExamples = 5;

Error too_large(const std::string& setting, std::int64_t value, std::int64_t limit,
                const std::string& shown) {
  return {ErrorCode::policy_violation,
          fmt::format(
              "The project has more than {}. Name a smaller folder, pass what is not needed as exclude, or "
              "ask the user to raise SANDBOX_MCP_{}.",
              shown, setting),
          {{"field", "project_path"}, {"value", value}, {"limit", limit}}};
}

void add_with_folders(std::string path, std::unordered_set<std::string>& paths) {
  while (!path.empty() && paths.insert(path).second) path.resize(parent_of(path).size());
}

class Selector {
 public:
  Selector(std::string root, const FileChoice& choice, const Settings& settings)
      : root_(std::move(root)),
        settings_(settings),
        filter_(rules_from(settings, choice)),
        unmatched_(choice) {
    auto repository = view_repository(root_);
    auto rules = filter_.rules();
    rules.project_prefix = repository.prefix;
    rules.ignore_files = std::move(repository.outer_ignore_files);
    filter_ = PathFilter(std::move(rules));
    learn_tracked("", repository);
  }

  Selection choose_copy(const std::vector<std::string>& shared) && {
    for (const auto& path : shared) add_with_folders(path, shared_);
    copy_folder("", list_top());
    selection_.rules = filter_.rules();
    warn_of_unmatched("include", unmatched_.include);
    warn_of_unmatched("exclude", unmatched_.exclude);
    return std::move(selection_);
  }

  Selection choose_hidden() && {
    hide_in_folder("", list_top());
    return std::move(selection_);
  }

 private:
  std::vector<FileInfo> list_top() const {
    if (auto files = list_host_folder(root_, "")) return std::move(*files);
    throw Error(
        ErrorCode::invalid_project_path,
        fmt::format(
            "'{}' cannot be listed. Check that the server's user may read all that is directly in it.",
            root_),
        {{"path", root_}});
  }

  void learn_tracked(const std::string& folder, const RepositoryView& repository) {
    if (repository.problem) {
      selection_.warnings.push_back(fmt::format(
          "Git's index for '{}' could not be read ({}), so its files count as untracked: see skipped.",
          join_path(root_, folder), *repository.problem));
    }
    for (const auto& file : repository.tracked) add_with_folders(join_path(folder, file), tracked_);
  }

  /// A submodule or a nested repository has an index of its own.
  void learn_nested_repository(const std::string& folder, const std::vector<FileInfo>& files) {
    if (folder.empty() ||
        std::ranges::find(files, join_path(folder, ".git"), &FileInfo::path) == files.end()) {
      return;
    }
    learn_tracked(folder, view_repository(join_path(root_, folder)));
  }

  std::optional<Exclusion> forbids(const FileInfo& file) const {
    if (std::ranges::find(protected_, join_path(root_, file.path)) != protected_.end()) {
      return Exclusion::secret;
    }
    if (file.kind == FileKind::other) return Exclusion::special;
    return filter_.forbids(file.path, tracked_.contains(file.path) && file.kind != FileKind::folder);
  }

  std::optional<Exclusion> judge_untracked(const FileInfo& file, std::optional<Exclusion> inherited) const {
    if (inherited == Exclusion::ignored) return inherited;
    const auto own = filter_.judge_untracked(file.path, file.kind == FileKind::folder);
    return own ? own : inherited;
  }

  /// `inherited` is why the folder would have stayed out, but for the tracked or included files in it.
  void copy_folder(const std::string& folder, const std::vector<FileInfo>& files,
                   std::optional<Exclusion> inherited = {}) {
    if (inherited != Exclusion::ignored || tracked_.contains(folder)) learn_nested_repository(folder, files);
    if (inherited != Exclusion::ignored) {
      if (auto text = read_host_file(join_path(join_path(root_, folder), ".gitignore"))) {
        filter_.add_ignore_file(folder, std::move(*text));
      }
    }
    for (const auto& file : files) consider(file, inherited);
  }

  void consider(const FileInfo& file, std::optional<Exclusion> inherited) {
    const auto& path = file.path;
    for (auto* globs : {&unmatched_.include, &unmatched_.exclude}) {
      std::erase_if(*globs, [&](const auto& glob) { return glob_names(glob, path); });
    }
    if (const auto forbidden = forbids(file)) return selection_.skip(path, *forbidden);
    const bool is_folder = file.kind == FileKind::folder;
    const bool is_tracked = tracked_.contains(path);
    if (is_tracked && !is_folder) return take(file);

    const auto exclusion = judge_untracked(file, inherited);
    const bool is_wanted = !exclusion || is_tracked || filter_.includes(path) ||
                           (exclusion == Exclusion::default_excluded && shared_.contains(path));
    const bool may_go_in = is_wanted || (is_folder && filter_.may_include_under(path));
    if (!may_go_in) selection_.skip(path, *exclusion);
    if (may_go_in && !is_folder) take(file);
    if (!may_go_in || (is_folder && !enter(file, exclusion, is_wanted))) {
      if (exclusion == Exclusion::default_excluded && !filter_.judge_untracked(path, is_folder)) {
        selection_.left_behind.push_back(path);
      }
      return;
    }
    if (exclusion != Exclusion::ignored) return;
    if (is_tracked) selection_.ignored_folders.insert(path);
    if (!is_tracked) selection_.unwatched.insert(path);
  }

  /// Returns whether the folder goes in. One that is not wanted itself does only if something in it is.
  bool enter(const FileInfo& folder, std::optional<Exclusion> exclusion, bool is_wanted) {
    const auto inside = list_host_folder(root_, folder.path);
    if (!inside) {
      selection_.skip(folder.path, Exclusion::unreadable);
      return false;
    }
    auto skipped_before = is_wanted ? std::vector<SkippedPaths>() : selection_.skipped;
    const auto left_before = selection_.left_behind.size();
    take(folder);
    copy_folder(folder.path, *inside, exclusion);
    if (is_wanted || selection_.files.back().path != folder.path) return true;
    selection_.files.pop_back();
    selection_.left_behind.resize(left_before);
    selection_.skipped = std::move(skipped_before);
    selection_.skip(folder.path, *exclusion);
    return false;
  }

  /// A misspelt glob would otherwise let files in, or leave them out, unnoticed.
  void warn_of_unmatched(std::string_view argument, const std::vector<std::string>& globs) {
    if (globs.empty()) return;
    selection_.warnings.push_back(
        fmt::format("These globs of '{}' made no difference, as they matched no path within reach: {}",
                    argument, abbreviate(join(globs, ", "), 400)));
  }

  void take(const FileInfo& file) {
    selection_.files.push_back(file);
    if (file.kind == FileKind::folder) return;
    bytes_ += file.size;
    if (++count_ > settings_.max_project_files) {
      throw too_large("MAX_PROJECT_FILES", count_, settings_.max_project_files,
                      counted(settings_.max_project_files, "file"));
    }
    if (bytes_ > settings_.max_project_bytes) {
      throw too_large("MAX_PROJECT_BYTES", bytes_, settings_.max_project_bytes,
                      format_byte_size(settings_.max_project_bytes));
    }
  }

  void hide_in_folder(const std::string& folder, const std::vector<FileInfo>& files) {
    learn_nested_repository(folder, files);
    for (const auto& file : files) {
      // A mount over a link would cover its target; the link itself shows nothing of the host.
      if (file.kind == FileKind::link) continue;
      if (file.kind == FileKind::other) {
        // A read-only mount does not stop anyone from connecting to a socket in it.
        hide(file, Exclusion::special);
      } else if (forbids(file).value_or(Exclusion::excluded) == Exclusion::secret) {
        hide(file, Exclusion::secret);
      } else if (file.kind == FileKind::file) {
        hide_if_unsafe(file);
      } else if (const auto inside = list_host_folder(root_, file.path)) {
        hide_in_folder(file.path, *inside);
      } else {
        hide(file, Exclusion::unreadable);
      }
    }
  }

  void hide_if_unsafe(const FileInfo& file) {
    const auto source = open_host_file(join_path(root_, file.path));
    // Root in the sandbox could read what this user cannot.
    if (!source) return hide(file, Exclusion::unreadable);
    if (!is_npmrc(file.path)) return;
    const auto text = read_host_file(join_path(root_, file.path));
    if (!text || without_npm_credentials(*text) != *text) hide(file, Exclusion::secret);
  }

  void hide(const FileInfo& file, Exclusion reason) {
    selection_.hidden.push_back(file);
    selection_.skip(file.path, reason);
  }

  std::string root_;
  const Settings& settings_;
  std::vector<std::string> protected_ = protected_folders(settings_);
  PathFilter filter_;
  FileChoice unmatched_;
  /// Files, and the folders that lead to them.
  std::unordered_set<std::string> tracked_;
  std::unordered_set<std::string> shared_;
  Selection selection_;
  std::int64_t count_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace

void Selection::skip(const std::string& path, Exclusion reason) {
  auto group = std::ranges::find(skipped, name_of(reason), &SkippedPaths::reason);
  if (group == skipped.end()) group = skipped.insert(group, {.reason = name_of(reason)});
  ++group->count;
  if (group->examples.size() < kExamples) group->examples.push_back(path);
}

Selection select_files(const Experiment& experiment, const FileChoice& choice, const Settings& settings,
                       const std::vector<std::string>& shared) {
  if (!experiment.project_path) return {.rules = rules_from(settings, choice)};
  Selector selector(*experiment.project_path, choice, settings);
  auto selection = experiment.is_bind_mounted() ? std::move(selector).choose_hidden()
                                                : std::move(selector).choose_copy(shared);
  const auto secrets =
      std::ranges::find(selection.skipped, name_of(Exclusion::secret), &SkippedPaths::reason);
  if (secrets != selection.skipped.end()) {
    selection.warnings.push_back(fmt::format("Withheld {}: {}{}", counted(secrets->count, "secret path"),
                                             join(secrets->examples, ", "),
                                             secrets->count > std::ssize(secrets->examples) ? ", …" : ""));
  }
  return selection;
}

}  // namespace sandbox::workspace

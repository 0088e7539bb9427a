#include "project/files/selection.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include "core/base/digest.hpp"
#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/policy/fixtures.hpp"
#include "core/policy/paths.hpp"
#include "project/files/caches.hpp"
#include "project/files/lending.hpp"
#include "project/files/path_lists.hpp"
#include "project/git/git_filters.hpp"
#include "project/git/repository.hpp"
#include "project/git/spelling.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

Error too_large(const std::string& setting, std::int64_t value, std::int64_t limit,
                const std::string& shown) {
  return {ErrorCode::policy_violation,
          fmt::format(
              "The project has more than {}. Name a smaller folder, pass what is not needed as exclude, or "
              "ask the user to raise SANDBOX_MCP_{}.",
              shown, setting),
          {{"field", "project_path"}, {"value", value}, {"limit", limit}}};
}

bool reaches_for_git(const std::string& glob) {
  return std::ranges::count(split(glob, '/'), std::string_view(".git")) > 0;
}

/// Its settings and history may hold credentials. Git's own folder can have any name.
bool is_repository_store(const std::string& folder, const std::vector<FileInfo>& files) {
  const auto has = [&](const char* name) { return find_by_path(files, join_path(folder, name)) != nullptr; };
  const auto name = base_name(folder);
  return name == ".jj" || name == ".hg" ||
         (has("HEAD") && ((has("objects") && has("refs")) || has("commondir")));
}

/// Those that may lie in the project, or hold it, however the disk treats case.
std::vector<std::string> protected_folders_near(const std::string& root, const Settings& settings) {
  auto folders = protected_folders(settings);
  std::erase_if(folders, [top = to_lower(root)](const std::string& folder) {
    return !is_within(to_lower(folder), top) && !is_within(top, to_lower(folder));
  });
  return folders;
}

/// With `installed_apart`, the sandbox gets what is installed by other means than the copy.
enum class Scope { project, installed_too, installed_apart };

class Selector {
 public:
  Selector(std::string root, const FileChoice& choice, const Settings& settings, const SharedFiles& shared,
           Scope scope)
      : root_(std::move(root)),
        settings_(settings),
        shared_(shared),
        scope_(scope),
        filter_(rules_from(settings, choice)),
        unmatched_(choice) {
    auto repository = view_repository(root_, settings.environment);
    auto rules = filter_.rules();
    rules.project_prefix = repository.prefix;
    rules.likeness = repository.likeness;
    rules.ignore_files = std::move(repository.outer_ignore_files);
    filter_ = PathFilter(std::move(rules));
    git_filters_ = GitFilters(repository.likeness);
    for (const auto& file : repository.outer_attribute_files) git_filters_.add(file);
    learn_tracked("", repository);
    for (const auto& [path, digest] : shared) add_with_folders(path, shared_paths_);
  }

  Selection choose() && {
    copy_folder("", list_top(), {});
    selection_.rules = filter_.rules();
    // Only those that a rule would otherwise keep from being changes, should the sandbox make them.
    std::set<std::string> absent;
    for (const auto& [key, path] : unseen_) {
      if (filter_.ignores_file(path)) add_with_folders(path, absent);
    }
    selection_.rules.absent_tracked.assign(absent.begin(), absent.end());
    std::erase_if(unmatched_.include, reaches_for_git);
    warn_of_unmatched("include", unmatched_.include);
    warn_of_unmatched("exclude", unmatched_.exclude);
    return std::move(selection_);
  }

 private:
  /// What a folder hands down to the paths in it.
  struct Inheritance {
    /// Why it would have stayed out, but for the tracked or included files in it.
    std::optional<Exclusion> exclusion;
    /// It has a secret's name, and goes in only for the fixtures in it.
    bool is_secret = false;
    /// In `Scope::installed_too`: all that is in it goes in.
    bool is_installed = false;
  };

  std::vector<FileInfo> list_top() const {
    if (auto files = list_host_folder(root_, "")) return std::move(*files);
    throw Error(
        ErrorCode::invalid_project_path,
        fmt::format(
            "'{}' cannot be listed. Check that the server's user may read all that is directly in it.",
            root_),
        {{"path", root_}});
  }

  std::optional<std::string> read(const std::string& path) const {
    return read_host_file(join_path(root_, path));
  }

  std::string from_repository_top(const std::string& path) const {
    return join_path(filter_.rules().project_prefix, path);
  }

  /// The index and the disk may spell a name in two ways.
  std::string key_of(const std::string& path) const {
    return common_spelling(path, filter_.rules().likeness);
  }
  bool tracks(const std::string& path) const { return !tracked_.empty() && tracked_.contains(key_of(path)); }

  void learn_tracked(const std::string& folder, const RepositoryView& repository) {
    if (repository.problem) {
      selection_.warnings.push_back(fmt::format(
          "Git's index for '{}' could not be read ({}), so its files count as untracked, and those that are "
          "tracked in spite of an ignore rule stay out. Name them in include, or ask the user to put a git "
          "that reads this repository on the server's PATH.",
          join_path(root_, folder), *repository.problem));
    }
    if (repository.is_governed && !filter_.is_in_repository(folder)) filter_.add_repository(folder);
    for (const auto& file : repository.tracked) {
      auto path = join_path(folder, file);
      auto key = key_of(path);
      add_with_folders(key, tracked_);
      unseen_.emplace(std::move(key), std::move(path));
    }
    if (!repository.committed) return;
    for (const auto& [file, id] : *repository.committed) committed_[key_of(join_path(folder, file))] = id;
  }

  /// A submodule or a nested repository has an index and ignore rules of its own.
  void learn_nested_repository(const std::string& folder) {
    auto repository = view_repository(join_path(root_, folder), settings_.environment);
    if (!repository.prefix.empty()) return;
    // In a folder of repositories, the first speaks for all, unless it has only come from such a disk.
    const bool disk_ignores_case = ::access(join_path(root_, folder + "/.GIT").c_str(), F_OK) == 0;
    if (tracked_.empty() && disk_ignores_case) filter_.set_likeness(repository.likeness);
    learn_tracked(folder, repository);
    if (!repository.is_governed) return;
    // This overrules the outer repository's rules, which git does not apply here.
    filter_.add_ignore_file(folder, "!*\n");
    for (auto& file : repository.outer_ignore_files) filter_.add_ignore_file(folder, std::move(file.text));
  }

  /// For a path with a secret's name, or in a folder that has one. Keeps the bytes that it went by.
  bool is_no_secret(const FileInfo& file, bool is_in_secret) {
    const auto& path = file.path;
    if (file.kind == FileKind::folder) return tracks(path) && filter_.may_be_fixture(path);
    const bool is_template = !is_in_secret && is_env_template(base_name(path));
    if (is_template && tracks(path)) return true;
    const bool may_be_certificate = !is_in_secret && filter_.may_be_certificate(path);
    const bool may_be_fixture = filter_.may_be_fixture(path);
    if (!is_template && !may_be_certificate && !may_be_fixture) return false;

    auto content = file.kind == FileKind::link ? file.link_target : read(path);
    if (!content) return false;
    const auto [first, last] = shared_.equal_range(path);
    const bool is_harmless =
        (may_be_certificate && holds_only_certificates(*content)) ||
        (may_be_fixture && committed_.contains(key_of(path)) &&
         is_blob(committed_.at(key_of(path)), *content)) ||
        std::any_of(first, last, [&](const auto& had) { return had.second == sha256_of(*content); });
    if (is_harmless && file.kind == FileKind::file) selection_.vetted[path] = std::move(*content);
    return is_harmless;
  }

  std::optional<Exclusion> forbids(const FileInfo& file, bool is_in_secret) {
    if (!protected_.empty() && is_in_any(join_path(root_, file.path), protected_)) return Exclusion::secret;
    if (file.kind == FileKind::other) return Exclusion::special;
    const bool is_named_as_secret = is_in_secret || is_secret_name(base_name(file.path));
    if (is_named_as_secret && !is_no_secret(file, is_in_secret)) {
      const bool could_count = is_env_template(base_name(file.path)) || filter_.may_be_fixture(file.path) ||
                               filter_.may_be_certificate(file.path);
      if (could_count) selection_.left_behind.push_back(file.path);
      return Exclusion::secret;
    }
    if (is_named_as_secret && file.kind != FileKind::folder) selection_.excused.insert(file.path);
    return filter_.excludes(file.path) ? std::optional(Exclusion::excluded) : std::nullopt;
  }

  std::optional<Exclusion> judge_untracked(const FileInfo& file, std::optional<Exclusion> inherited) const {
    if (inherited == Exclusion::ignored) return inherited;
    const auto own = filter_.judge_untracked(file.path, file.kind == FileKind::folder);
    return own ? own : inherited;
  }

  /// Other ignored files are a developer's own, and often hold logins.
  bool is_installed_or_built(const FileInfo& file) const {
    static const RE2 output("node_modules|vendor|venv|target|dist|build|out|lib|bin|obj");
    static const RE2 compiled(R"(_version\.py|.*\.(so(\.\d+)*|node|wasm|a|o|class|jar))", RE2::Latin1);
    const std::string name(base_name(file.path));
    if (file.kind == FileKind::file) return RE2::FullMatch(name, compiled);
    if (RE2::FullMatch(name, output) || has_cache_name(file.path, true)) return true;
    const auto inside = file.kind == FileKind::folder ? list_host_folder(root_, file.path) : std::nullopt;
    return inside && use_of_folder(*inside, [this](const std::string& path) { return read(path); }) !=
                         FolderUse::ordinary;
  }

  FolderUse use_of(const std::string& folder, const std::vector<FileInfo>& files) const {
    const bool is_wanted = scope_ == Scope::installed_too || filter_.rules().default_excludes.empty() ||
                           tracks(join_path(folder, "pyvenv.cfg"));
    if (is_wanted) return FolderUse::ordinary;
    auto use = use_of_folder(files, [this](const std::string& path) { return read(path); });
    if (use == FolderUse::build) use = FolderUse::cache;
    const bool is_projects = folder.empty() || tracks(folder) || shared_paths_.contains(folder);
    if (use == FolderUse::ordinary || filter_.includes(folder) || (use == FolderUse::cache && is_projects)) {
      return FolderUse::ordinary;
    }
    return use;
  }

  void copy_folder(const std::string& folder, const std::vector<FileInfo>& files, Inheritance inherited) {
    const auto has = [&](const char* name) {
      return find_by_path(files, join_path(folder, name)) != nullptr;
    };
    const bool is_ignored = inherited.exclusion == Exclusion::ignored;
    if (!folder.empty() && has(".git") && (!is_ignored || tracks(folder))) {
      learn_nested_repository(folder);
    }
    if (auto text = !is_ignored && has(".gitignore") ? read(join_path(folder, ".gitignore")) : std::nullopt) {
      filter_.add_ignore_file(folder, std::move(*text));
    }
    if (auto text = has(".gitattributes") ? read(join_path(folder, ".gitattributes")) : std::nullopt) {
      git_filters_.add({from_repository_top(folder), std::move(*text)});
    }
    for (const auto& file : files) filter_.learn_if_manifest(file.path);
    const bool has_environment =
        !inherited.exclusion && has("pyvenv.cfg") && use_of(folder, files) != FolderUse::ordinary;
    for (const auto& file : files) {
      const bool is_cache = has_environment && is_part_of_environment(file.path) && !tracks(file.path);
      consider(file, is_cache ? Inheritance{Exclusion::cache, inherited.is_secret} : inherited);
    }
  }

  void consider(const FileInfo& file, Inheritance inherited) {
    const auto& path = file.path;
    if (!unseen_.empty()) unseen_.erase(key_of(path));
    std::erase_if(unmatched_.include, [&](const auto& glob) { return glob_names(glob, path); });
    std::erase_if(unmatched_.exclude, [&](const auto& glob) {
      return glob_names(common_pattern(glob, filter_.rules().likeness), key_of(path));
    });
    if (const auto forbidden = forbids(file, inherited.is_secret)) return selection_.skip(path, *forbidden);
    const bool is_folder = file.kind == FileKind::folder;
    const bool is_tracked = tracks(path);
    if (is_tracked && !is_folder) return take(file);

    auto exclusion = inherited.is_installed ? std::nullopt : judge_untracked(file, inherited.exclusion);
    if (exclusion && scope_ == Scope::installed_too && is_installed_or_built(file)) {
      exclusion.reset();
      inherited.is_installed = true;
    }
    const bool is_wanted =
        !exclusion || is_tracked || filter_.includes(path) ||
        (exclusion == Exclusion::ignored ? scope_ == Scope::installed_apart && is_installed_in_place(path)
                                         : shared_paths_.contains(path));
    auto refusal = is_wanted ? std::nullopt : exclusion;
    if (is_folder && (is_wanted || filter_.may_include_under(path))) {
      refusal = enter(
          file, {exclusion, inherited.is_secret || is_secret_name(base_name(path)), inherited.is_installed},
          is_wanted);
    }
    if (refusal) {
      is_lent(file, *refusal) ? selection_.installed.push_back(path) : selection_.skip(path, *refusal);
      if (exclusion == Exclusion::default_excluded && !filter_.judge_untracked(path, is_folder)) {
        selection_.left_behind.push_back(path);
      }
      return;
    }
    if (!is_folder) take(file);
    if (exclusion != Exclusion::ignored) return;
    if (is_tracked) selection_.ignored_folders.insert(path);
    if (!is_tracked) selection_.unwatched.insert(path);
  }

  bool is_lent(const FileInfo& file, Exclusion reason) const {
    if (scope_ != Scope::installed_apart || file.kind != FileKind::folder || reason == Exclusion::excluded)
      return false;
    // Only the name counts then, and such a folder can be long.
    if (holds_dependencies(file.path, {})) return true;
    const auto inside = list_host_folder(root_, file.path);
    return inside && holds_dependencies(file.path, *inside);
  }

  /// Returns why the folder stays out, if it does. One that is not wanted itself goes in only if something in
  /// it is.
  std::optional<Exclusion> enter(const FileInfo& folder, Inheritance handed_down, bool is_wanted) {
    const auto inside = list_host_folder(root_, folder.path);
    if (!inside) return Exclusion::unreadable;
    if (is_repository_store(folder.path, *inside) && !tracks(folder.path) && !filter_.includes(folder.path) &&
        !is_among_test_inputs(folder.path)) {
      return Exclusion::excluded;
    }
    if (!handed_down.exclusion && use_of(folder.path, *inside) == FolderUse::cache) {
      handed_down.exclusion = Exclusion::cache;
      is_wanted = false;
    }
    auto skipped_before = is_wanted ? std::vector<SkippedPaths>() : selection_.skipped;
    const auto left_before = selection_.left_behind.size();
    take(folder);
    copy_folder(folder.path, *inside, handed_down);
    if (is_wanted || selection_.files.back().path != folder.path) return std::nullopt;
    selection_.files.pop_back();
    selection_.left_behind.resize(left_before);
    selection_.skipped = std::move(skipped_before);
    return handed_down.exclusion;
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
    if (auto name = git_filters_.filter_of(from_repository_top(file.path)); !name.empty()) {
      selection_.git_filters[file.path] = std::move(name);
    }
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

  std::string root_;
  const Settings& settings_;
  const SharedFiles& shared_;
  Scope scope_;
  std::vector<std::string> protected_ = protected_folders_near(root_, settings_);
  PathFilter filter_;
  GitFilters git_filters_;
  FileChoice unmatched_;
  /// These two have files, and the folders that lead to them.
  std::unordered_set<std::string> tracked_;
  std::unordered_set<std::string> shared_paths_;
  /// The tracked files that the walk has not met.
  std::unordered_map<std::string, std::string> unseen_;
  std::map<std::string, std::string> committed_;
  Selection selection_;
  std::int64_t count_ = 0;
  std::int64_t bytes_ = 0;
};

/// Nothing can be installed in a read-only workspace, so it needs the host's dependencies.
Selection select_for_reading(const std::string& root, const FileChoice& choice, const Settings& settings) {
  const SharedFiles none;
  try {
    return Selector(root, choice, settings, none, Scope::installed_too).choose();
  } catch (const Error& error) {
    if (error.code != ErrorCode::policy_violation) throw;
  }
  auto selection = Selector(root, choice, settings, none, Scope::project).choose();
  selection.warnings.emplace_back(
      "Ignored files and caches stayed out, since with them the project is past "
      "SANDBOX_MCP_MAX_PROJECT_FILES "
      "or SANDBOX_MCP_MAX_PROJECT_BYTES. Name those that are needed in include.");
  return selection;
}

}  // namespace

void Selection::skip(const std::string& path, Exclusion reason) {
  if (reason == Exclusion::cache) reason = Exclusion::default_excluded;
  auto group = std::ranges::find(skipped, name_of(reason), &SkippedPaths::reason);
  if (group == skipped.end()) group = skipped.insert(group, {.reason = name_of(reason)});
  ++group->count;
  // A failure that names one of the secrets gets a hint.
  const std::size_t most = reason == Exclusion::secret ? 50 : 5;
  if (group->examples.size() < most) group->examples.push_back(path);
}

Selection select_files(const Experiment& experiment, const FileChoice& choice, const Settings& settings,
                       const SharedFiles& shared) {
  if (!experiment.project_path) return {.rules = rules_from(settings, choice)};
  const auto& root = *experiment.project_path;
  auto selection = experiment.is_bind_mounted()
                       ? select_for_reading(root, choice, settings)
                       : Selector(root, choice, settings, shared,
                                  experiment.is_on_host() ? Scope::installed_apart : Scope::project)
                             .choose();
  const auto secrets =
      std::ranges::find(selection.skipped, name_of(Exclusion::secret), &SkippedPaths::reason);
  if (secrets != selection.skipped.end()) {
    auto shown = secrets->examples;
    shown.resize(std::min<std::size_t>(shown.size(), 5));
    selection.warnings.push_back(fmt::format("Withheld {}: {}{}", counted(secrets->count, "secret path"),
                                             join(shown, ", "),
                                             secrets->count > std::ssize(shown) ? ", …" : ""));
  }
  if (std::ranges::any_of(choice.include, reaches_for_git)) {
    selection.warnings.emplace_back(
        "'include' cannot bring in .git, whose settings may hold credentials. The sandbox gets a repository "
        "of its own with the project's history, unless history is false.");
  }
  return selection;
}

}  // namespace sandbox::project

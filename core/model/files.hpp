#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/names.hpp"
#include "core/base/time.hpp"
#include "core/model/contents.hpp"

namespace sandbox {

enum class FileKind { file, folder, link, other };
constexpr auto names_of(FileKind /*tag*/) { return std::array{"file", "folder", "link", "other"}; }

FileKind kind_of_mode(std::uint32_t mode);

/// One name in a tree, on the host or in a sandbox.
struct FileInfo {
  /// Relative to the top of the tree.
  std::string path;
  FileKind kind = FileKind::file;
  std::uint32_t permissions = 0;
  std::int64_t size = 0;
  std::string link_target;
  std::int64_t modified_ns = 0;
  /// When the content or the metadata last changed. Programs cannot set it.
  std::int64_t changed_ns = 0;
  /// Stays the same while the file is untouched. 0 promises nothing.
  std::int64_t stamp = 0;
};

/// A file's or a link's content and mode at one moment.
struct FileVersion {
  FileKind kind = FileKind::file;
  std::uint32_t permissions = 0;
  std::int64_t size = 0;
  /// The SHA-256 under which the content is stored; empty if it was too large to fetch.
  std::string digest;
  std::int64_t stamp = 0;
  /// In a baseline: the host has something else, since this was cleaned of credentials or came with the
  /// image.
  bool unlike_host = false;
  /// In a baseline: the filter through which git stores the host's file, such as `lfs`.
  std::string git_filter;

  bool is_executable() const { return kind == FileKind::file && (permissions & 0100U) != 0; }
};

/// The text of one file of git's ignore rules.
struct IgnoreFile {
  /// The folder it governs, from the top of the repository.
  std::string folder;
  std::string text;

  bool operator==(const IgnoreFile&) const = default;
};

/// Which spellings git takes for one name, by `core.ignoreCase` and `core.precomposeUnicode`. On a Mac, it
/// sets both.
struct Likeness {
  bool ignores_case = false;
  bool composes_accents = false;

  bool operator==(const Likeness&) const = default;
};

/// The globs with which a request narrows and widens what goes in.
struct FileChoice {
  std::vector<std::string> include;
  std::vector<std::string> exclude;

  bool operator==(const FileChoice&) const = default;
};

/// What decided which files went into a sandbox, kept to judge the files that appear there later.
struct PathRules {
  /// The project's folder, from the top of the repository.
  std::string project_prefix;
  /// Later ones win.
  std::vector<IgnoreFile> ignore_files;
  Likeness likeness;
  FileChoice choice;
  /// The operator's.
  std::vector<std::string> excludes;
  /// These hold only outside `repositories`. With none, caches go in too.
  std::vector<std::string> default_excludes;
  /// The folders in which git's ignore rules alone say what belongs to the project.
  std::vector<std::string> repositories;
  /// Paths that git tracks in spite of a rule, but that the host's tree lacked, and the folders above them.
  /// Sorted.
  std::vector<std::string> absent_tracked;
  /// Whether a secret's name is excused for test data, and for a PEM file that holds only certificates.
  bool takes_fixtures = false;
  bool takes_certificates = false;
  /// When the first files were chosen, by the host's clock.
  std::int64_t chosen_at_ns = 0;

  bool operator==(const PathRules&) const = default;
};

struct BaselineEntry {
  std::string path;
  FileVersion version;
  /// An ignored folder that came along only for the tracked files in it.
  bool ignored = false;
  /// The host never had it.
  bool from_image = false;
};

/// The workspace before anything ran in it.
struct Baseline {
  PathRules rules;
  std::vector<BaselineEntry> entries;
  /// The files that an apply has written since. A look follows them even if they are ignored.
  std::vector<std::string> applied;
  /// The files that `write_sandbox_file` has made, which are work wherever they are.
  std::vector<std::string> written;
  /// The files of the `.git` that the server gave it, if it did.
  StoredFiles history;
};

/// The top included.
std::vector<std::string> folders_of(const Baseline& baseline);

enum class ChangeType { modified, created, deleted };
constexpr auto names_of(ChangeType /*tag*/) { return std::array{"modified", "created", "deleted"}; }

struct Change {
  std::string path;
  std::optional<FileVersion> before;
  std::optional<FileVersion> after;
  std::int64_t insertions = 0;
  std::int64_t deletions = 0;
  bool binary = false;

  ChangeType type() const {
    return !before ? ChangeType::created : after ? ChangeType::modified : ChangeType::deleted;
  }
  bool is_stored() const { return !after || !after->digest.empty(); }
};

/// A file of the sandbox that counts as no change and is no cache. An apply writes it only if it is named.
struct SideFile {
  std::string path;
  FileVersion version;
  /// The path that is ignored or excluded: this one, or a folder above it.
  std::string excluded_root;
  /// Git would track it, so an apply without it is incomplete.
  bool is_owed = false;
};

/// How a workspace differs from its baseline. With the stored contents, this is the whole patch.
struct ChangeSet {
  static constexpr std::size_t kMostExcludedPaths = 10;

  /// Sorted by path.
  std::vector<Change> changes;
  /// By the sandbox's clock; 0 if nothing was touched.
  std::int64_t last_edit_ns = 0;
  /// A few of the paths that the baseline lacks but that count as no change, so that none is missed unawares.
  std::vector<std::string> excluded_paths;
  /// How many of those, at the end, are caches.
  std::int64_t excluded_caches = 0;
  /// Sorted by path. All that are owed or were applied, and of the others those that the look asked for.
  std::vector<SideFile> side_files;
};

struct ChangeStats {
  std::int64_t files_created = 0;
  std::int64_t files_modified = 0;
  std::int64_t files_deleted = 0;
  std::int64_t insertions = 0;
  std::int64_t deletions = 0;
  /// Modified or deleted ones, going by their paths.
  std::int64_t test_files_altered = 0;
  /// The part of the lines that is in test files, new ones too.
  std::int64_t test_insertions = 0;
  std::int64_t test_deletions = 0;

  std::int64_t files_changed() const { return files_created + files_modified + files_deleted; }
};

/// Going by its name and its folders.
bool is_test_path(const std::string& path);

ChangeStats stats_of(const ChangeSet& change_set);

struct Artifact {
  std::string id;
  std::string experiment_id;
  std::string sandbox_path;
  std::string host_path;
  std::int64_t size_bytes = 0;
  std::string sha256;
  Timestamp collected_at;
};

}  // namespace sandbox

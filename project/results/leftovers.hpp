#pragma once

#include <map>
#include <set>

#include "project/results/builds.hpp"

// Before a test run, finds the built files that are older than an edit, and has the sandbox watch them.
// `stale_uses.hpp` judges what the run did with them.
namespace sandbox::project {

/// A file of code that was edited or deleted.
struct CodeEdit {
  EditedFile file;
  std::int64_t modified_ns = 0;
  /// False for a test or a scratch file, which goes only into the files that are named after it.
  bool goes_into_build = false;
  /// No other file of the project has its base name.
  bool has_unique_name = false;
  /// Python opens a source only until it has the bytecode.
  bool has_bytecode = false;
  /// Of its content in the baseline, if it has any.
  std::string first_digest;
  /// For a rewrite: a build from before this time cannot have seen other content.
  std::int64_t unseen_since_ns = 0;

  bool is_script() const { return language_of(file.path) == "script"; }
};

/// A file that a test can load or start, and that a build may have written.
struct BuiltFile {
  FileInfo file;
  /// None if only its name or its content can show that it was built.
  std::optional<Build> build;
  /// An executable outside any build folder, which may as well be a script or a downloaded tool.
  bool is_loose = false;
  /// It came with the project, or counts as a change.
  bool is_tracked = false;
  /// The paths of the edits that it is named after.
  std::set<std::string> named_after;

  bool is_older_than(const CodeEdit& edit) const;
  /// Python's bytecode does not count, since any run writes it.
  bool is_built_since(const CodeEdit& edit) const;
  bool may_have_seen(const CodeEdit& rewrite) const;
  /// A class holds only the source that it is named after.
  bool may_hold(const CodeEdit& edit) const;
};

struct Leftovers {
  std::vector<CodeEdit> edits;
  /// Sources that are as the baseline has them, but were written since. A build may have seen them otherwise.
  std::vector<CodeEdit> rewrites;
  /// Those that are older than some edit or rewrite.
  std::vector<BuiltFile> old;
  /// The built files that are watched, old or new, each with its `modified_ns`.
  std::map<std::string, std::int64_t> watched;
  /// Objects of deleted sources, each with the time of the deletion. A linker has read these already, so no
  /// test run need open them.
  std::map<std::string, std::int64_t> objects;
  /// The names of the Node packages that have an edit.
  std::vector<std::string> packages;
  std::set<std::string, std::less<>> in_baseline;
  std::set<std::string, std::less<>> changed;
};

/// What has happened to the workspace before a test run.
struct EditHistory {
  /// The sandbox's answer to `paths_to_survey`.
  std::vector<EditedFile> edits;
  /// The files that were written, and are unchanged.
  std::vector<std::string> rewritten;
  std::int64_t first_command_ns = 0;
  std::vector<std::int64_t> earlier_runs_ended_ns;
};

/// Before the test run `job_id`.
Leftovers watch_leftovers(const std::string& job_id, const Baseline& baseline, const ChangeSet& changes,
                          const EditHistory& history, Guest& guest);

/// For `with_hooks`. Nothing if it does not matter which files Node loads in that run.
std::optional<std::vector<std::string>> packages_to_watch(const Leftovers& leftovers);

/// The built files as they are now, old or not.
std::vector<BuiltFile> list_built(const Leftovers& leftovers, FileTree& tree);

}  // namespace sandbox::project

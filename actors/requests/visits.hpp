#pragma once

#include "actors/requests/list.hpp"
#include "core/model/merge.hpp"
#include "project/changes/change_view.hpp"
#include "project/files/edit.hpp"
#include "project/files/file_view.hpp"

// Work on a sandbox's files. An experiment gives each a turn, and leaves the rest to a `perform` in
// `flows/visits.hpp`.
namespace sandbox::actors {

/// What a turn needs of the experiment's lock.
enum class Purpose {
  /// Nothing, so it holds up no other server however long it takes.
  watch,
  /// It takes the lock if that is free, and does without otherwise.
  use,
  /// It waits for the lock.
  change,
};

struct VisitKind {
  /// Its actor's kind in `sandbox://actors`.
  const char* name;
  Purpose purpose;
};

struct ReadFile : project::LineRange {
  using Response = project::FileView;
  static constexpr VisitKind kKind{"read_file", Purpose::watch};
  std::string experiment_id;
  std::string path;
  project::Encoding encoding = project::Encoding::text;
};

struct Written {
  std::string absolute_path;
  std::int64_t bytes = 0;
  /// Why the file will be in no diff or patch.
  std::optional<std::string> exclusion;
};

struct WriteFile {
  using Response = Written;
  static constexpr VisitKind kKind{"write_file", Purpose::change};
  std::string experiment_id;
  std::string path;
  std::string content;
  project::Encoding encoding = project::Encoding::text;
};

struct Edited {
  std::string path;
  std::int64_t replacements = 0;
  std::string diff;
};

struct EditFile : project::Edit {
  using Response = Edited;
  static constexpr VisitKind kKind{"edit_file", Purpose::change};
  std::string experiment_id;
  std::string path;
};

struct SyncProject {
  using Response = SyncOutcome;
  static constexpr VisitKind kKind{"sync", Purpose::change};
  std::string experiment_id;
  bool dry_run = false;
};

/// It writes only if `approved` is the digest of what it would write now. Otherwise the answer is
/// NEEDS_APPROVAL, with that digest. It does not wait for another server's jobs.
struct ApplyChanges {
  using Response = ApplyOutcome;
  static constexpr VisitKind kKind{"apply", Purpose::use};
  std::string experiment_id;
  std::vector<std::string> paths;
  bool dry_run = false;
  /// Only ever set on a person's word.
  std::optional<std::string> approved;
  std::optional<std::string> branch;
};

/// For a person.
struct ReadCommits {
  using Response = std::string;
  static constexpr VisitKind kKind{"commits", Purpose::watch};
  std::string experiment_id;
};

struct InspectChanges : project::ViewLimits {
  using Response = project::ChangeView;
  static constexpr VisitKind kKind{"inspect", Purpose::watch};
  std::string experiment_id;
};

struct ReadPatch {
  using Response = std::string;
  static constexpr VisitKind kKind{"patch", Purpose::watch};
  std::string experiment_id;
};

/// All that `project::write_patch` needs.
struct FullChanges {
  ChangeSet changes;
  std::string project_prefix;
  std::vector<std::string> warnings;
  /// Keeps their contents in the state directory.
  std::shared_ptr<Descriptor> lease;
  /// The sandbox was lost before all its work was saved, as `warnings` says.
  bool lacks_work = false;
};

struct ReadChanges {
  using Response = FullChanges;
  static constexpr VisitKind kKind{"patch", Purpose::watch};
  std::string experiment_id;
};

struct Collected {
  std::string experiment_id;
  std::vector<Artifact> artifacts;
  std::vector<std::string> skipped;
};

struct CollectArtifacts {
  using Response = Collected;
  static constexpr VisitKind kKind{"collect", Purpose::change};
  std::string experiment_id;
  std::vector<std::string> patterns;
};

struct NetworkSet {
  std::string experiment_id;
  NetworkMode network_mode = NetworkMode::none;
  std::vector<std::string> allowed_hosts;
  /// All that it may download from, in `downloads` mode.
  std::vector<std::string> registries;
  std::vector<std::string> warnings;
};

/// It does not wait for another server's jobs, whose network it may be meant to cut.
struct SetNetwork {
  using Response = NetworkSet;
  static constexpr VisitKind kKind{"set_network", Purpose::use};
  std::string experiment_id;
  std::optional<std::string> network_mode;
  std::vector<std::string> allowed_hosts;
};

using Visits = List<ReadFile, WriteFile, EditFile, SyncProject, ApplyChanges, InspectChanges, ReadPatch,
                    ReadChanges, ReadCommits, CollectArtifacts, SetNetwork>;

}  // namespace sandbox::actors

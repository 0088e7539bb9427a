#pragma once

#include <variant>

#include "actors/flows/history.hpp"
#include "actors/flows/stored_contents.hpp"
#include "project/merge/inheritance.hpp"

// Where a new experiment's files come from.
namespace sandbox::actors {

/// The host's files, copied into the running sandbox. With no project, there are none.
struct CopiedProject {
  project::Selection selection;
  /// Begun early, since git takes a while to answer. May be null.
  RepositoryReading reading;
  /// Filled in on the engine's worker, if the back end wrote the files while the sandbox started.
  std::shared_ptr<std::optional<project::Import>> begun = std::make_shared<std::optional<project::Import>>();
  /// Only if the back end is offered the files.
  ContentsLease lease;
  /// As `Preparation::stock`, once the spare has been claimed.
  Strings stocked;
};

/// The host's files as they are now, copied before the sandbox starts, since it cannot write there.
struct ReadOnlyProject {
  project::Selection selection;
  /// Filled in on the engine's worker, before it answers with the sandbox.
  std::shared_ptr<project::Import> copy = std::make_shared<project::Import>();
  StoredFiles history;
  ContentsLease lease;
};

/// The baseline of a snapshot, whose image has the files, or of the original of a replay.
struct StoredTree {
  std::shared_ptr<Baseline> baseline;
  bool takes_current_tree = false;
};

/// A sandbox of `run_sandbox`, whose files are not followed.
struct NoProject {
  Baseline baseline;
};

using Origin = std::variant<CopiedProject, ReadOnlyProject, StoredTree, NoProject>;

/// Whether it has one to build, or to take from the cache.
bool has_environment(const ExperimentPlan& plan);

Error destroyed_meanwhile(const std::string& id);

/// Waits for the snapshot if there is one, and adds its warnings to the plan's experiment.
Task<Origin> choose_origin(Actor& self, ExperimentPlan& plan, const Caller& caller);

/// After a long wait, the host may have other files, or ignore some that it did not.
Task<> choose_files_again(Actor& self, const Experiment& experiment, const FileChoice& choice,
                          Origin& origin);

/// What the engine is to make.
SandboxSpec spec_for(const ExperimentPlan& plan, Origin& origin, const Context& context,
                     const Caller& caller);

struct FilledWorkspace : project::Inherited {
  /// Until the baseline is stored.
  ContentsLease lease;
  /// The project's files that the free-form steps of its environment read.
  std::vector<std::string> read_paths;
  /// Steps have run on top of a cached environment.
  bool is_ahead_of_cache = false;
};

Task<FilledWorkspace> fill_workspace(Actor& self, const Experiment& experiment, Origin origin,
                                     const std::shared_ptr<Guest>& guest, const Caller& caller);

}  // namespace sandbox::actors

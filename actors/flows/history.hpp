#pragma once

#include "actors/flows/visits.hpp"
#include "project/history/packing.hpp"

// Git in a sandbox: its history on the way in, and its commits on the way out. Each needs a lease on the
// contents.
namespace sandbox::actors {

project::Depot depot_of(const Context& context);

/// Nothing if the experiment wants none, or its project is in no repository.
template <class Files>
std::optional<project::HistoryWish> wish_for_history(const Experiment& experiment, const Files& files) {
  if (!experiment.wants_history || std::ranges::count(files.rules.repositories, "") == 0) return std::nullopt;
  return project::history_wish(experiment.project_path.value(), files);
}

struct FoundRepository {
  std::shared_ptr<const project::HostRepository> repository;
  /// If there is none.
  project::PackedHistory instead;
};

/// It can be awaited once, by the actor that began it.
using RepositoryReading = std::shared_ptr<Pending<FoundRepository>>;
RepositoryReading begin_reading_repository(Actor& self, const std::string& root);

/// A failure of git's becomes a warning, and the history is then empty.
Task<project::PackedHistory> pack_history(Actor& self, const std::optional<project::HistoryWish>& wish,
                                          RepositoryReading reading = nullptr);

/// The same, and sends it to a new workspace. `stocked` is what `project::stock_history` gave for its spare.
Task<project::PackedHistory> bring_history(Actor& self, const project::HistoryWish& wish,
                                           const FoundRepository& found, const std::shared_ptr<Guest>& guest,
                                           const Strings& stocked);

/// After a sync that has led to `synced.baseline`: merges `packed` into the sandbox's repository, and notes
/// that there.
Task<> sync_history(Actor& self, const Experiment& experiment, const StoredFiles& old,
                    const project::PackedHistory& packed, project::Synced& synced);

struct CommitsSaved {
  /// On what the save lacks.
  Strings warnings;
  /// What git said, if the sandbox's repository kept it from saving.
  std::string fault;
};

/// Saves what a sandbox has committed or stashed. If that fails, the last save stays.
Task<CommitsSaved> save_commits(Actor& self, const Experiment& experiment, IfStopped if_stopped);

/// Warnings, if any saved commits are on no path to the host.
Task<Strings> warn_of_unreached(Actor& self, const std::string& experiment_id);

}  // namespace sandbox::actors

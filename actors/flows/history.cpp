#include "actors/flows/history.hpp"

#include <fmt/format.h>

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/stored_contents.hpp"
#include "project/git/repository.hpp"
#include "project/history/delivery.hpp"
#include "project/history/saved_commits.hpp"
#include "store/tables/histories.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

using project::PackedHistory;

PackedHistory without_history(const os::HelperError& fault) {
  return {.warnings = {fmt::format(
              "The sandbox lacks the project's git history, since the host's git {}. To do without "
              "it, pass history false.",
              fault.what())}};
}

FoundRepository find_repository(const std::string& root, const Settings& settings) try {
  if (project::find_work_tree(root).empty()) return {};
  return {
      std::make_shared<const project::HostRepository>(project::read_repository(root, settings.environment))};
} catch (const os::HelperError& fault) {
  return {nullptr, without_history(fault)};
}

PackedHistory pack_or_warn(const project::HistoryWish& wish, const project::HostRepository& repository,
                           StoredFiles cached, const Context& context) try {
  if (!std::ranges::all_of(cached, [&](const auto& file) { return context.state.has_whole(file.second); }))
    cached.clear();
  return project::pack_history(wish, repository, cached, depot_of(context));
} catch (const os::HelperError& fault) {
  return without_history(fault);
}

Task<PackedHistory> pack_found(Actor& self, const project::HistoryWish& wish, FoundRepository found) {
  if (!found.repository) co_return found.instead;
  // A folder that only happens to lie in a repository has nothing to do with its commits.
  if (!wish.rules.project_prefix.empty() && found.repository->index.empty()) co_return {};
  const auto& context = self.context();
  const auto key = project::history_key(wish, *found.repository, context.settings);
  const auto cached = co_await self.read_store(store::load_history_cache, key);
  auto packed = co_await self.offload([wish, repository = found.repository, cached, &context] {
    return pack_or_warn(wish, *repository, cached, context);
  });
  // Without it, the next sandbox only takes longer. What is new must be named before the lease ends.
  auto saved = self.write_store(store::save_history_cache, key, packed.cache);
  if (packed.cache) co_await result_of(std::move(saved));
  co_return packed;
}

struct KnownCommits {
  StoredFiles history;
  StoredFiles commits;
};

KnownCommits load_known_commits(Database& database, const std::string& id) {
  return {store::load_history(database, id), store::load_commits(database, id)};
}

}  // namespace

project::Depot depot_of(const Context& context) {
  return {context.state,
          [&state = context.state](const std::string& digest) { return state.content_path(digest); },
          [&state = context.state](const Stored& content) { return state.has_whole(content); },
          context.state.draft_prefix(), context.settings};
}

RepositoryReading begin_reading_repository(Actor& self, const std::string& root) {
  return std::make_shared<Pending<FoundRepository>>(
      self.offload([root, &settings = self.settings()] { return find_repository(root, settings); }));
}

Task<PackedHistory> pack_history(Actor& self, const std::optional<project::HistoryWish>& wish,
                                 RepositoryReading reading) {
  if (!wish) co_return {};
  if (!reading) reading = begin_reading_repository(self, wish->root);
  co_return co_await pack_found(self, *wish, co_await std::move(*reading));
}

Task<PackedHistory> bring_history(Actor& self, const project::HistoryWish& wish, const FoundRepository& found,
                                  const std::shared_ptr<Guest>& guest, const Strings& stocked) {
  const auto lease = co_await lease_contents(self);
  auto packed = co_await pack_found(self, wish, found);
  co_await self.offload([history = packed.history, guest, stocked, depot = depot_of(self.context())] {
    project::send_history(history, {}, *guest, depot, stocked);
  });
  co_return packed;
}

Task<> sync_history(Actor& self, const Experiment& experiment, const StoredFiles& old,
                    const PackedHistory& packed, project::Synced& synced) {
  auto& baseline = synced.baseline.value();
  auto [history, warnings] =
      co_await in_sandbox(self, experiment, [packed, old, depot = depot_of(self.context())](Guest& guest) {
        auto notes = packed.warnings;
        auto merged = project::merge_history(packed.history, old, guest, depot, notes);
        return std::pair(std::move(merged), std::move(notes));
      });
  baseline.history = std::move(history);
  std::erase_if(warnings,
                [&](const std::string& it) { return std::ranges::count(experiment.warnings, it) > 0; });
  append(synced.outcome.warnings, warnings);
}

Task<CommitsSaved> save_commits(Actor& self, const Experiment& experiment, IfStopped if_stopped) {
  const auto known = co_await self.read_store(load_known_commits, experiment.id);
  if (known.history.empty() || !experiment.has_live_sandbox() || experiment.loss) co_return {};
  const auto files = co_await self.read_store([id = experiment.id](Database& database) {
    return std::make_shared<const std::pair<Baseline, ChangeSet>>(store::load_baseline(database, id).value(),
                                                                  store::load_changes(database, id));
  });
  const auto save = [files, earlier = known.commits, depot = depot_of(self.context())](Guest& guest) {
    std::pair<StoredFiles, CommitsSaved> now;
    try {
      now.first = project::save_commits(files->first, files->second, earlier, guest, depot);
      if (now.first.empty())
        now.second.warnings = {
            "The sandbox's .git was removed or replaced, so its commits are those of the last save."};
    } catch (const os::HelperError& fault) {
      now.second = {
          {fmt::format("The sandbox's newest commits could not be saved, since git {}.", fault.what())},
          fault.what()};
    }
    return now;
  };
  auto now = co_await result_of(in_sandbox(self, experiment, save, if_stopped));
  if (!now && is_container_gone(now.error())) co_return {};
  const auto [commits, outcome] = unwrap(std::move(now));
  if (!commits.empty() && commits != known.commits)
    co_await self.write_store(store::save_commits, experiment.id, commits);
  co_return outcome;
}

Task<Strings> warn_of_unreached(Actor& self, const std::string& experiment_id) {
  const auto known = co_await self.read_store(load_known_commits, experiment_id);
  if (known.commits.empty()) co_return {};
  co_return co_await self.offload([=, depot = depot_of(self.context())]() -> Strings {
    try {
      return project::warn_of_unreached(experiment_id, known.history, known.commits, depot);
    } catch (const os::HelperError& fault) {
      return {fmt::format("The sandbox's commits are saved, but could not be listed, since git {}.",
                          fault.what())};
    }
  });
}

}  // namespace sandbox::actors

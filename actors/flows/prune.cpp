#include <filesystem>

#include <fmt/format.h>

#include "actors/flows/queries.hpp"
#include "actors/flows/snapshots.hpp"
#include "actors/flows/stored_contents.hpp"
#include "actors/flows/sweep.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/file_lists.hpp"
#include "store/tables/histories.hpp"
#include "store/tables/inventory.hpp"
#include "store/tables/snapshots.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

namespace fs = std::filesystem;

Pruned describe(const std::vector<store::Forgettable>& experiments) {
  Pruned pruned;
  Strings unapplied;
  Strings undoable;
  for (const auto& it : experiments) {
    pruned.forgotten.push_back(it.id);
    if (it.has_unapplied_changes) unapplied.push_back(it.id);
    if (it.has_applies) undoable.push_back(it.id);
  }
  if (!unapplied.empty()) {
    pruned.warnings.push_back("Changes that were never applied are lost with " + join(unapplied, ", ") + ".");
  }
  if (!undoable.empty()) {
    pruned.warnings.push_back("What was applied stays, but can no longer be undone, for " +
                              join(undoable, ", ") + ".");
  }
  return pruned;
}

/// Returns how many bytes that freed.
std::int64_t remove_tree(const fs::path& top) {
  std::error_code error;
  std::int64_t bytes = 0;
  const auto count = [&bytes](const fs::directory_entry& entry) {
    std::error_code unreadable;
    const auto size = entry.file_size(unreadable);
    if (!unreadable) bytes += static_cast<std::int64_t>(size);
  };
  count(fs::directory_entry(top, error));
  for (fs::recursive_directory_iterator entry(top, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    count(*entry);
  }
  fs::remove_all(top, error);
  if (error) {
    throw Error(ErrorCode::storage_error, fmt::format("{} could not be removed: {}. Check its permissions.",
                                                      top.string(), error.message()));
  }
  return bytes;
}

/// Gives the bytes of the cached downloads that have been unused for so long.
std::int64_t remove_old_downloads(const std::string& folder, const Prune& request) {
  const auto now = fs::file_time_type::clock::now();
  std::int64_t bytes = 0;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    // Any server may remove one meanwhile.
    std::error_code gone;
    const auto used_at = entry->last_write_time(gone);
    if (gone || std::chrono::floor<std::chrono::milliseconds>(now - used_at) < request.older_than) continue;
    const auto size = entry->file_size(gone);
    if (!gone && (request.dry_run || fs::remove(entry->path(), gone)))
      bytes += static_cast<std::int64_t>(size);
  }
  return bytes;
}

/// All at once, or one at a time if the log has no room for that.
Task<> forget_rows(Actor& self, const Strings& ids) {
  const auto forget = [&self](Strings batch) {
    return self.write_store([batch = std::move(batch)](Database& database) {
      store::forget_experiments(database, batch);
      database.shrink(0);
    });
  };
  const auto forgotten = co_await result_of(forget(ids));
  if (forgotten) co_return;
  if (!may_pass(forgotten.error()) || ids.size() <= 1) throw Error(forgotten.error());
  for (const auto& id : ids) co_await forget({id});
}

/// In as large steps as the disk has room for. Gives the bytes that it freed.
Task<std::int64_t> shrink_database(Actor& self) {
  std::int64_t freed_bytes = 0;
  for (std::int64_t pages = INT32_MAX;;) {
    const auto freed = co_await result_of(self.write_store(&Database::shrink, pages));
    if (freed == 0) co_return freed_bytes;
    if (freed) {
      freed_bytes += *freed;
    } else if (may_pass(freed.error()) && pages > 1) {
      pages = std::clamp<std::int64_t>(pages / 8, 1, 512);
    } else {
      throw Error(freed.error());
    }
  }
}

/// What needs no row to change comes first, since on a full disk that makes the room for the rest.
Task<std::int64_t> make_room(Actor& self) {
  co_await self.offload([&state = self.state_directory()] { state.remove_abandoned_drafts(); });
  const auto freed_bytes = co_await remove_unused_contents(self);
  co_return freed_bytes + co_await self.write_store(&Database::shrink, 0);
}

/// Removes the snapshots and the records of experiments that are old enough.
Task<Pruned> forget_old(Actor& self, const Prune& request) {
  const auto before = current_time() - request.older_than;
  const auto life = self.settings().expire_after;
  const auto since = life.count() == 0 ? before : std::max(before, current_time() - life);
  const auto snapshots = co_await self.write_store([since, dry_run = request.dry_run](Database& database) {
    if (!dry_run) store::forget_history_caches(database, since);
    auto ids = store::snapshots_unused_since(database, since);
    for (const auto& id : ids) {
      if (!dry_run) store::retire_snapshot(database, id);
    }
    return ids;
  });
  const auto find = [before, snapshots](Database& database) {
    // In a dry run, `snapshots` are still there.
    auto going = store::spent_snapshots(database);
    std::ranges::copy_if(snapshots, std::back_inserter(going),
                         [&](const auto& id) { return !store::is_snapshot_in_use(database, id); });
    auto pruned = describe(store::forgettable_experiments(database, before, going));
    pruned.snapshots = snapshots;
    return pruned;
  };
  if (request.dry_run) co_return co_await self.read_store(find);

  // An image that stays is an orphan, for which the last step answers.
  co_await release_snapshots(self);
  auto& state = self.state_directory();
  // So that no apply or undo begins between the choice and the removal.
  const auto lock = co_await self.offload([&state] { return state.lock_for_merging(); });
  auto pruned = co_await self.read_store(find);
  // The files first: without its row, nobody would know of them.
  pruned.freed_bytes = co_await self.offload([ids = pruned.forgotten, &state] {
    std::int64_t bytes = 0;
    for (const auto& id : ids)
      bytes += remove_tree(state.artifact_path(id, "")) + remove_tree(state.patch_path(id));
    return bytes;
  });
  co_await forget_rows(self, pruned.forgotten);
  co_return pruned;
}

}  // namespace

Pending<Done> perform(Actor& self, const Forget& request, const Caller& /*caller*/) {
  return self.write_store([id = request.id](Database& database) {
    store::forget_experiment(database, id);
    store::forget_unused_trees(database);
  });
}

Task<Pruned> perform(Actor& self, const Prune& request, const Caller& /*caller*/) {
  const auto download_bytes =
      co_await self.offload([folder = self.state_directory().downloads_path(), request] {
        return remove_old_downloads(folder, request);
      });
  const auto freed_first = request.dry_run ? 0 : co_await make_room(self);
  auto pruned = co_await forget_old(self, request);
  pruned.download_bytes = download_bytes;
  if (!request.dry_run) {
    pruned.freed_bytes += download_bytes + freed_first + co_await remove_unused_contents(self);
    pruned.freed_bytes += co_await shrink_database(self);
  }
  if (const auto orphans = co_await result_of(remove_orphans(self, request.dry_run))) {
    pruned.engine_objects = *orphans;
  } else {
    pruned.warnings.push_back("Orphaned containers were not looked for. " + orphans.error().message);
  }
  co_return pruned;
}

}  // namespace sandbox::actors

#include <filesystem>

#include <fmt/format.h>

#include "actors/tasks/queries.hpp"
#include "actors/tasks/recovery.hpp"
#include "actors/tasks/snapshots.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "store/experiments.hpp"
#include "store/inventory.hpp"
#include "store/snapshots.hpp"
#include "store/trees.hpp"

namespace sandbox::actors {
namespace {

namespace fs = std::filesystem;
using store::Database;

Pruned describe(const std::vector<store::Forgettable>& experiments) {
  Pruned pruned;
  std::vector<std::string> unapplied;
  std::vector<std::string> undoable;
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

/// Takes `batch` of them from `first` on. If the log has no room for that, it takes one at a time.
void forget_rows(Actor& self, const Pruned& pruned, std::size_t first, std::size_t batch,
                 const Reply<Pruned>& reply) {
  const auto begin = pruned.forgotten.begin() + static_cast<std::ptrdiff_t>(first);
  self.write_store(
          [ids = std::vector(begin, begin + static_cast<std::ptrdiff_t>(batch))](Database& database) {
            store::forget_experiments(database, ids);
            database.shrink(0);
          })
      .always([=, &self](const Result<Done>& forgotten) {
        if (!forgotten && may_pass(forgotten.error()) && batch > 1)
          return forget_rows(self, pruned, first, 1, reply);
        if (!forgotten) return reply.fail(forgotten.error());
        first + batch == pruned.forgotten.size() ? reply(pruned)
                                                 : forget_rows(self, pruned, first + batch, 1, reply);
      });
}

/// In as large steps as the disk has room for. Gives the bytes that it freed.
void shrink_database(Actor& self, std::int64_t pages, std::int64_t freed_bytes,
                     const Reply<std::int64_t>& reply) {
  self.write_store([pages](Database& database) { return database.shrink(pages); })
      .always([=, &self](const Result<std::int64_t>& freed) {
        if (freed)
          return *freed == 0 ? reply(freed_bytes) : shrink_database(self, pages, freed_bytes + *freed, reply);
        if (!may_pass(freed.error()) || pages == 1) return reply.fail(freed.error());
        shrink_database(self, std::clamp<std::int64_t>(pages / 8, 1, 512), freed_bytes, reply);
      });
}

/// What needs no row to change comes first, since on a full disk that makes the room for the rest.
Pending<std::int64_t> make_room(Actor& self) {
  return {self, [&self](Reply<std::int64_t> reply) {
            self.offload([&state = self.state_directory()] { state.remove_abandoned_drafts(); })
                .then(reply, [&self, reply](Done /*removed*/) {
                  remove_unused_contents(self).then(reply, [&self, reply](std::int64_t freed_bytes) {
                    self.write_store(
                            [freed_bytes](Database& database) { return freed_bytes + database.shrink(0); })
                        .answer(reply);
                  });
                });
          }};
}

/// In a dry run, `snapshots` are still there.
Pending<Pruned> forget(Actor& self, Timestamp before, const std::vector<std::string>& snapshots,
                       bool dry_run) {
  const auto find = [before, snapshots](Database& database) {
    auto going = store::spent_snapshots(database);
    std::ranges::copy_if(snapshots, std::back_inserter(going),
                         [&](const auto& id) { return !store::is_snapshot_in_use(database, id); });
    auto pruned = describe(store::forgettable_experiments(database, before, going));
    pruned.snapshots = snapshots;
    return pruned;
  };
  if (dry_run) return self.read_store(find);
  return {self, [&self, find, &state = self.state_directory()](Reply<Pruned> reply) {
            const auto remove = [&self, &state, reply](Pruned pruned) {
              // The files first: without its row, nobody would know of them.
              self.offload([pruned, &state]() mutable {
                    for (const auto& id : pruned.forgotten) {
                      pruned.freed_bytes += remove_tree(state.artifact_path(id, ""));
                      pruned.freed_bytes += remove_tree(state.patch_path(id));
                    }
                    return pruned;
                  })
                  .then(reply, [&self, reply](Pruned emptied) {
                    const auto count = emptied.forgotten.size();
                    forget_rows(self, std::move(emptied), 0, count, reply);
                  });
            };
            // So that no apply or undo begins between the choice and the removal.
            self.offload([&state] { return state.lock_for_merging(); }).then(reply, [=, &self](auto lock) {
              self.keep(std::move(lock));
              self.read_store(find).then(reply, remove);
            });
          }};
}

void tidy_engine(Actor& self, Pruned pruned, bool dry_run, const Reply<Pruned>& reply) {
  auto answer = [pruned = std::move(pruned), reply](Result<std::int64_t> count) mutable {
    pruned.engine_objects = count.value_or(0);
    if (!count)
      pruned.warnings.push_back("Orphaned containers were not looked for. " + count.error().message);
    reply(pruned);
  };
  find_orphans(self).always([&self, dry_run, answer](Result<std::vector<EngineObject>> orphans) mutable {
    if (!orphans || dry_run) return answer(orphans.map([](const auto& all) { return std::ssize(all); }));
    remove_orphans(self, std::move(*orphans)).always(answer);
  });
}

void give_room_back(Actor& self, const Pruned& pruned, const Reply<Pruned>& reply) {
  const auto shrunk = self.resume_with<std::int64_t>(
      [&self, pruned = Pruned(pruned), reply](const Result<std::int64_t>& freed) mutable {
        if (!freed) return reply.fail(freed.error());
        pruned.freed_bytes += *freed;
        tidy_engine(self, std::move(pruned), false, reply);
      });
  remove_unused_contents(self).then(shrunk, [&self, shrunk](std::int64_t freed_bytes) {
    shrink_database(self, INT32_MAX, freed_bytes, shrunk);
  });
}

}  // namespace

void perform(Actor& self, const Forget& request, const ReplyTo<Forget>& reply) {
  self.write_store([id = request.id](Database& database) {
        store::forget_experiment(database, id);
        store::forget_unused_trees(database);
      })
      .answer(reply);
}

void perform(Actor& self, const Prune& request, const ReplyTo<Prune>& reply) {
  const auto before = current_time() - request.older_than;
  const auto forget_as_task = [before, dry_run = request.dry_run](Actor& task, Reply<Pruned> done) {
    const auto life = task.settings().expire_after;
    task.write_store([dry_run, since = life.count() == 0 ? before : std::max(before, current_time() - life)](
                         Database& database) {
          auto ids = store::snapshots_unused_since(database, since);
          for (const auto& id : ids) {
            if (!dry_run) store::retire_snapshot(database, id);
          }
          return ids;
        })
        .then(done, [=, &task](const std::vector<std::string>& snapshots) {
          if (dry_run) return forget(task, before, snapshots, true).answer(done);
          // An image that stays is an orphan, for which the last step answers.
          release_snapshots(task).then(done, [=, &task](const auto& /*failures*/) {
            forget(task, before, snapshots, false).answer(done);
          });
        });
  };
  if (request.dry_run) {
    return self.task<Pruned>("prune", forget_as_task).then(reply, [&self, reply](Pruned pruned) {
      tidy_engine(self, std::move(pruned), true, reply);
    });
  }
  make_room(self).then(reply, [=, &self](std::int64_t freed_bytes) {
    self.task<Pruned>("prune", forget_as_task).then(reply, [&self, freed_bytes, reply](Pruned pruned) {
      pruned.freed_bytes += freed_bytes;
      give_room_back(self, pruned, reply);
    });
  });
}

}  // namespace sandbox::actors

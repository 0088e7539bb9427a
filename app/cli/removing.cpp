// `rm` and `prune`.
#include <ranges>
#include <thread>

#include <fmt/format.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/experiment_text.hpp"
#include "core/base/ids.hpp"
#include "protocol/shapes/shapes.hpp"
#include "store/files/reserve.hpp"

namespace sandbox::app::cli {
namespace {

using namespace std::chrono_literals;
using actors::Destroyed;
using protocol::Json;

constexpr std::chrono::days kUsualAgeToForget{7};

bool is_running(Client& client, const std::string& id) {
  return client.experiment(id).status == ExperimentStatus::running;
}

/// Their server holds the experiment's lock until it has seen the last of them end, and starts queued ones.
void kill_jobs(Client& client, const std::string& id) {
  const auto given_up_at = std::chrono::steady_clock::now() + 30s;
  while (is_running(client, id) && std::chrono::steady_clock::now() < given_up_at) {
    const auto guest = client.attempt(actors::OpenSandbox{id});
    if (!guest) return;
    (*guest)->kill_commands();
    std::this_thread::sleep_for(50ms);
  }
}

Destroyed destroy(Client& client, const std::string& id, bool force) {
  if (client.experiment(id).status == ExperimentStatus::creating) {
    err().line("Waiting for the creation of " + id + " to end.");
  }
  if (!force && client.state().is_attended(id)) {
    throw Error(ErrorCode::experiment_busy,
                fmt::format("A `sandbox-mcp shell` or `run` is using {0}. End that, or pass --force.", id));
  }
  if (force) kill_jobs(client, id);
  auto destroyed = client.attempt(actors::Destroy{.experiment_id = id});
  if (destroyed) return std::move(*destroyed);
  const bool is_busy = destroyed.error().code == ErrorCode::experiment_busy;
  // Only now, so that a habit of typing -f loses no work.
  if (force && !is_busy) return client.call(actors::Destroy{.experiment_id = id, .discard_changes = true});
  if (force || !is_busy || !is_running(client, id)) throw Error(destroyed.error());
  throw Error(
      ErrorCode::experiment_busy,
      fmt::format("A command is running in {0}. Wait for it with `sandbox-mcp logs -f {0}`, or kill it "
                  "with `sandbox-mcp rm --force {0}`.",
                  id));
}

void report_removal(const Destroyed& destroyed) {
  const auto& id = destroyed.report.experiment.id;
  const auto changes = destroyed.report.changes.value_or(ChangeStats{});
  out().line(fmt::format(
      "{} {}.{}", id, destroyed.already_destroyed ? "was already destroyed" : "is destroyed",
      changes.files_changed() == 0 ? ""
                                   : " Its patch is kept for diff and apply: " + describe(changes) + "."));
}

std::vector<Snapshot> snapshots_and_environments(Client& client) {
  auto all = client.call(actors::ListSnapshots{});
  std::ranges::move(client.call(actors::ListSnapshots{.of_environments = true}), std::back_inserter(all));
  return all;
}

std::string remove_snapshot(Client& client, const std::string& typed) {
  auto found = snapshots_and_environments(client);
  std::erase_if(found,
                [&](const Snapshot& it) { return typed == kSnapshotPrefix || !it.id.starts_with(typed); });
  if (found.size() == 1) return client.call(actors::RemoveSnapshot{found.front().id}).id;
  throw Error(ErrorCode::snapshot_not_found,
              fmt::format("'{}' is the start of {} snapshot's id. `sandbox-mcp ls -s` lists them.",
                          abbreviate(typed, 80), found.empty() ? "no" : "more than one"));
}

/// One failure does not stop the others. Returns whether there was none.
bool remove_each(const std::vector<std::string>& ids, const std::function<void(const std::string&)>& remove) {
  bool is_complete = true;
  for (const auto& id : ids) {
    try {
      remove(id);
    } catch (const Error& error) {
      complain(error.message);
      is_complete = false;
    }
  }
  return is_complete;
}

bool is_spent(const Experiment& it, const Prune& command, const Settings& settings, Timestamp now) {
  if (!it.has_live_sandbox() || it.is_working()) return false;
  if (it.expires_at.value_or(it.used_at) >= now - command.older_than.value_or(0ms)) return false;
  const bool has_expired = settings.expire_after > 0ms && it.used_at < now - settings.expire_after;
  return it.expires_at || has_expired || it.loss || it.is_stopped(current_time());
}

void print_plan(const actors::Pruned& plan, const std::vector<Report>& reports,
                std::vector<Snapshot> snapshots, const Output& output) {
  const auto print = [&](const std::vector<std::string>& ids, const char* heading) {
    if (ids.empty()) return;
    auto chosen = reports;
    std::erase_if(chosen, [&](const Report& one) { return std::ranges::count(ids, one.experiment.id) == 0; });
    output.line(heading);
    print_experiments(chosen, output);
    output.line();
  };
  print(plan.destroyed, "Sandboxes to destroy; their patches are kept:");
  print(plan.forgotten, "Experiments to forget, with their patches, logs and artifacts:");
  std::erase_if(snapshots,
                [&](const Snapshot& one) { return std::ranges::count(plan.snapshots, one.id) == 0; });
  if (!snapshots.empty()) {
    const bool has_environments = snapshots.back().environment_key.has_value();
    output.line(has_environments ? "Snapshots and cached environments to remove:" : "Snapshots to remove:");
    print_snapshots(snapshots, output);
    output.line();
  }
  if (plan.download_bytes > 0)
    output.line("Cached downloads to remove: " + format_byte_size(plan.download_bytes) + "\n");
  if (plan.engine_objects > 0) {
    output.line(
        fmt::format("Containers, networks and images that nothing claims: {}\n", plan.engine_objects));
  }
}

Json to_json(const actors::Pruned& pruned, const char* status) {
  return {{"status", status},
          {"destroyed", pruned.destroyed},
          {"forgotten", pruned.forgotten},
          {"snapshots", pruned.snapshots},
          {"orphans", pruned.engine_objects},
          {"freed_bytes", pruned.freed_bytes},
          {"warnings", pruned.warnings}};
}

std::string summarize(const actors::Pruned& pruned) {
  std::string text;
  if (const auto count = pruned.destroyed.size()) {
    text += fmt::format("Destroyed {} sandbox{}. ", count, count == 1 ? "" : "es");
  }
  if (!pruned.forgotten.empty())
    text += "Forgot " + counted(std::ssize(pruned.forgotten), "experiment") + ". ";
  if (!pruned.snapshots.empty())
    text += "Removed " + counted(std::ssize(pruned.snapshots), "snapshot") + ". ";
  if (pruned.engine_objects > 0) text += "Removed " + counted(pruned.engine_objects, "orphan") + ". ";
  if (pruned.freed_bytes > 0) text += "Freed " + format_byte_size(pruned.freed_bytes) + " of stored files.";
  return text.empty() ? "Nothing to prune." : std::string(trim(text));
}

}  // namespace

int run(Client& client, const Rm& command) {
  auto removed = Json::array();
  const bool is_complete = remove_each(command.ids, [&](const std::string& typed) {
    if (typed.starts_with(kSnapshotPrefix) && client.call(actors::MatchIds{typed}).empty()) {
      const auto id = remove_snapshot(client, typed);
      return command.json ? removed.push_back({{"snapshot_id", id}}) : out().line(id + " is removed.");
    }
    const auto id = client.resolve(typed);
    const auto known = client.experiment(id).warnings;
    const auto destroyed = destroy(client, id, command.force);
    for (const auto& warning : destroyed.report.experiment.warnings | std::views::drop(known.size())) {
      warn(warning);
    }
    if (!command.json) return report_removal(destroyed);
    const auto changes = destroyed.report.changes;
    removed.push_back({{"experiment_id", id},
                       {"already_destroyed", destroyed.already_destroyed},
                       {"changes", changes ? protocol::stats_shape().shape().render(*changes) : Json()}});
  });
  if (command.json) print_json(removed);
  return is_complete ? 0 : kFailure;
}

int run(Client& client, const Prune& command) {
  const auto began = current_time();
  // The time that a person takes to answer must add nothing to what was shown.
  const auto prune = [&, cutoff = began - command.older_than.value_or(kUsualAgeToForget)](bool dry_run) {
    return client.call(actors::Prune{.older_than = current_time() - cutoff, .dry_run = dry_run});
  };
  auto plan = prune(true);
  const auto reports = client.call(actors::ListReports{.includes_destroyed = true});
  const auto runs = client.call(actors::ListRuns{.limit = INT64_MAX});
  for (const auto& report : reports) {
    const auto& it = report.experiment;
    const auto needs_it = [&it](const auto& run) {
      return run.identifier == it.identifier && !run.has_ended();
    };
    if (is_spent(it, command, client.settings(), began) && std::ranges::none_of(runs, needs_it)) {
      plan.destroyed.push_back(it.id);
    }
  }

  const bool removes = !plan.destroyed.empty() || !plan.forgotten.empty() || !plan.snapshots.empty() ||
                       plan.download_bytes > 0 || plan.engine_objects > 0;
  const bool needs_approval = removes && !command.yes && !command.dry_run;
  const bool asks = needs_approval && can_ask();
  if (asks || !command.json)
    print_plan(plan, reports, snapshots_and_environments(client), asks ? err() : out());
  warn_each(plan.warnings);
  if (command.dry_run) {
    command.json ? print_json(to_json(plan, "DRY_RUN"))
                 : out().line(removes ? "This was a dry run: nothing was removed." : summarize(plan));
    return 0;
  }
  if (needs_approval && !(asks && confirm("Prune these?"))) {
    if (command.json) print_json(to_json(plan, asks ? "DECLINED" : "NEEDS_APPROVAL"));
    asks ? err().line("Nothing was removed.")
         : complain("Nothing was removed, since there is no terminal to ask on. Pass --yes to go ahead.");
    return kFailure;
  }

  const store::BorrowedReserve room(client.state().path());
  auto pruned = prune(false);
  warn_each(pruned.warnings, plan.warnings);
  const bool is_complete = remove_each(plan.destroyed, [&](const std::string& id) {
    const auto destroyed = client.attempt(actors::Destroy{.experiment_id = id, .unused_since = began},
                                          {.on_warning = [](const std::string& /*that it was woken*/) {}});
    if (!destroyed) throw Error(destroyed.error().code, id + " was kept. " + destroyed.error().message);
    pruned.destroyed.push_back(id);
  });
  if (command.json) print_json(to_json(pruned, "PRUNED"));
  if (!command.json && (is_complete || !pruned.destroyed.empty() || !pruned.forgotten.empty())) {
    out().line(summarize(pruned));
  }
  return is_complete ? 0 : kFailure;
}

}  // namespace sandbox::app::cli

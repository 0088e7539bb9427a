#include "actors/flows/origin.hpp"

#include "actors/flows/history.hpp"
#include "actors/flows/snapshots.hpp"
#include "project/environment/plan.hpp"
#include "project/files/enclosing_root.hpp"
#include "project/history/delivery.hpp"
#include "store/tables/replays.hpp"
#include "store/tables/snapshots.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

Task<std::optional<Baseline>> find_inherited_baseline(Actor& self, const Experiment& experiment) {
  if (experiment.is_bind_mounted() || (!experiment.parent_id && !experiment.replay_of))
    co_return std::nullopt;
  co_return co_await self.read_store([experiment](Database& database) {
    return experiment.parent_id ? store::load_snapshot_baseline(database, *experiment.snapshot_id)
                                : store::load_first_baseline(database, *experiment.replay_of);
  });
}

Origin read_origin(const ExperimentPlan& plan, const std::shared_ptr<Baseline>& inherited,
                   const Context& context) {
  const auto& experiment = plan.experiment;
  if (inherited) {
    project::check_still_allowed(experiment, *inherited, context.state, context.settings);
    // What an earlier build made would be taken for the project's.
    if (has_environment(plan))
      std::erase_if(inherited->entries, [](const auto& entry) { return entry.from_image; });
    return StoredTree{inherited, plan.takes_current_tree};
  }
  auto selection = plan.project_environment ? plan.project_environment->tree->selection()
                                            : project::select_files(experiment, plan.files, context.settings);
  if (experiment.is_bind_mounted()) return ReadOnlyProject{std::move(selection)};
  if (experiment.identifier) return NoProject{{.rules = std::move(selection.rules)}};
  return CopiedProject{std::move(selection)};
}

Task<project::Inherited> copy_project(Actor& self, const Experiment& experiment, CopiedProject host,
                                      const std::shared_ptr<Guest>& guest, const Caller& caller) {
  caller.report("Copying the project", 0);
  const auto wish = wish_for_history(experiment, host.selection);
  auto copied = self.offload([root = experiment.project_path.value_or(""), files = std::move(host.selection),
                              begun = host.begun, guest, progress = caller.on_progress,
                              &context = self.context()]() mutable {
    if (*begun)
      return project::finish_import(std::move(**begun), files, *guest, context.state, context.settings);
    return project::import_project(root, std::move(files), *guest, context.state, context.settings, progress);
  });
  std::optional<Pending<project::PackedHistory>> history;
  if (wish) {
    const auto reading = host.reading ? host.reading : begin_reading_repository(self, wish->root);
    history =
        self.in_child("history", bring_history, *wish, co_await std::move(*reading), guest, host.stocked);
  }
  auto import = co_await copied;
  if (history) {
    const auto packed = co_await std::move(*history);
    import.baseline.history = packed.history;
    append(import.warnings, packed.warnings);
  }
  co_return {std::move(import)};
}

Task<project::Inherited> inherit_tree(Actor& self, const Experiment& experiment, const StoredTree& tree,
                                      const std::shared_ptr<Guest>& guest) {
  auto files = co_await self.offload([=, &context = self.context()] {
    // A snapshot has it already.
    if (!experiment.snapshot_id) project::send_history(tree.baseline->history, {}, *guest, depot_of(context));
    return project::inherit_files(experiment, std::move(*tree.baseline), tree.takes_current_tree, *guest,
                                  context.state, context.settings);
  });
  if (files.reset) {
    const auto packed =
        co_await pack_history(self, wish_for_history(experiment, files.reset->baseline.value()));
    files.reset->outcome.warnings.clear();
    co_await sync_history(self, experiment, files.import.baseline.history, packed, *files.reset);
    append(files.import.warnings, files.reset->outcome.warnings);
  }
  co_return files;
}

}  // namespace

bool has_environment(const ExperimentPlan& plan) {
  return plan.project_environment && plan.project_environment->has_work();
}

Error destroyed_meanwhile(const std::string& id) {
  return {ErrorCode::experiment_destroyed,
          "Experiment " + id + " was destroyed while it was being created.",
          {{"experiment_id", id}}};
}

Task<Origin> choose_origin(Actor& self, ExperimentPlan& plan, const Caller& caller) {
  auto& experiment = plan.experiment;
  if (experiment.parent_id) {
    caller.report("Waiting for the copy of its files");
    const auto snapshot = co_await await_snapshot(self, *experiment.snapshot_id, caller.cancellation);
    // Nobody else is told of one that was made for forks.
    if (!snapshot.name && snapshot.is_retired) append(experiment.warnings, snapshot.warnings);
  }
  std::shared_ptr<Baseline> inherited;
  if (auto found = co_await find_inherited_baseline(self, experiment)) {
    inherited = std::make_shared<Baseline>(std::move(*found));
  } else {
    caller.report("Choosing the project's files");
  }
  auto [origin, root_notice] = co_await self.offload([plan, inherited, &context = self.context()] {
    return std::pair{read_origin(plan, inherited, context),
                     project::notice_of_enclosing_root(plan.experiment, context.settings)};
  });
  // Not sooner, since git would compete with the choice of files, which all else waits for.
  const bool reads_repository = !inherited && experiment.wants_history && experiment.project_path;
  const auto reading = reads_repository ? begin_reading_repository(self, *experiment.project_path) : nullptr;
  experiment.root_notice = root_notice;
  if (root_notice) experiment.warnings.push_back(*root_notice);
  if (auto* host = std::get_if<CopiedProject>(&origin)) {
    host->reading = reading;
    if (experiment.is_on_host() && !has_environment(plan)) host->lease = co_await lease_contents(self);
  }
  if (auto* project = std::get_if<ReadOnlyProject>(&origin)) {
    project->lease = co_await lease_contents(self);
    const auto packed =
        co_await pack_history(self, wish_for_history(experiment, project->selection), reading);
    project->history = packed.history;
    append(experiment.warnings, packed.warnings);
  }
  co_return std::move(origin);
}

Task<> choose_files_again(Actor& self, const Experiment& experiment, const FileChoice& choice,
                          Origin& origin) {
  auto* host = std::get_if<CopiedProject>(&origin);
  if (host == nullptr) co_return;
  host->reading = nullptr;
  host->selection = co_await self.offload([experiment, choice, &settings = self.settings()] {
    return project::select_files(experiment, choice, settings);
  });
}

SandboxSpec spec_for(const ExperimentPlan& plan, Origin& origin, const Context& context,
                     const Caller& caller) {
  SandboxSpec spec{.ref = ref_to(plan.experiment),
                   .environment = plan.environment,
                   .withholds_environment = has_environment(plan),
                   .takes_over = plan.takes_over,
                   .runs_entrypoint = plan.run_entrypoint,
                   .lent_folders = plan.lent_folders,
                   .progress = caller.on_progress,
                   .cancellation = caller.cancellation};
  if (auto* project = std::get_if<ReadOnlyProject>(&origin)) {
    spec.fill_workspace =
        [root = *plan.experiment.project_path, copy = project->copy, progress = spec.progress,
         history = project->history, lease = std::move(project->lease), depot = depot_of(context),
         files = std::make_shared<project::Selection>(std::move(project->selection))](Guest& guest) {
          *copy = project::copy_for_reading(root, *files, guest, progress);
          project::send_history(history, {}, guest, depot);
        };
  }
  if (const auto* host = std::get_if<CopiedProject>(&origin); host != nullptr && host->lease) {
    spec.offer_files = [root = plan.experiment.project_path.value_or(""), progress = spec.progress, &context,
                        host = std::make_shared<const CopiedProject>(*host)](TreeSink& workspace) {
      *host->begun = project::begin_import(root, host->selection, workspace, context.state, progress);
      // While the sandbox still starts.
      store::flush_new_contents();
    };
  }
  return spec;
}

Task<FilledWorkspace> fill_workspace(Actor& self, const Experiment& experiment, Origin origin,
                                     const std::shared_ptr<Guest>& guest, const Caller& caller) {
  if (auto* project = std::get_if<ReadOnlyProject>(&origin)) co_return {{std::move(*project->copy)}};
  if (auto* none = std::get_if<NoProject>(&origin)) co_return {{{.baseline = std::move(none->baseline)}}};
  auto* host = std::get_if<CopiedProject>(&origin);
  auto lease = host != nullptr ? host->lease : nullptr;
  if (!lease) lease = co_await lease_contents(self);
  auto files =
      co_await (host != nullptr ? copy_project(self, experiment, std::move(*host), guest, caller)
                                : inherit_tree(self, experiment, std::get<StoredTree>(origin), guest));
  co_return {std::move(files), std::move(lease)};
}

}  // namespace sandbox::actors

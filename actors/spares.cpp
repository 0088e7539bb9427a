#include "actors/spares.hpp"

#include <algorithm>

#include "core/base/ids.hpp"
#include "core/base/log.hpp"
#include "project/files/stamps.hpp"
#include "project/history/delivery.hpp"
#include "store/tables/histories.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {
namespace {

/// All that an engine fixes when it makes a container. The settings are this process's for life, and the
/// guest learns the rest when it is claimed.
auto build_of(const Experiment& it) {
  return std::tuple(it.project_path, it.base_image, it.network_mode, it.services.empty(), it.workspace_path,
                    it.limits.cpu, it.limits.memory_bytes, it.limits.pids, it.environment_keys.empty(),
                    it.wanted_user, it.snapshot_id);
}

using Stamps = std::shared_ptr<const std::vector<std::int64_t>>;

/// A new container is slow to look at each of its files for the first time.
Task<Stamps> take_stamps_ahead(Actor& self, const Experiment& model, std::shared_ptr<Spare> spare) {
  if (!model.snapshot_id) co_return nullptr;
  auto baseline = co_await self.read_store(store::load_snapshot_baseline, *model.snapshot_id);
  if (!baseline) co_return nullptr;
  co_return co_await self.offload([baseline = std::make_shared<const Baseline>(std::move(*baseline)),
                                   files = spare->workspace(model.workspace_path),
                                   &settings = self.settings()] {
    return std::make_shared<const std::vector<std::int64_t>>(
        project::find_stamps(*baseline, *files, settings));
  });
}

}  // namespace

bool Spares::may_serve(const Experiment& experiment) const {
  const auto& settings = self_.settings();
  return settings.warm_sandboxes > 0 &&
         self_.context().backend.part<StartsSpares>(experiment.base_image) != nullptr &&
         self_.context().keeps_house && !experiment.parent_id && !experiment.is_bind_mounted();
}

bool Spares::offer_to(ExperimentPlan& plan) {
  const auto found = std::ranges::find_if(entries_, [&](const auto& item) {
    const auto& entry = item.second;
    return entry.spare && !entry.is_offered && entry.spare->is_standing_by() &&
           build_of(entry.model) == build_of(plan.experiment);
  });
  if (found == entries_.end() || !may_serve(plan.experiment)) return false;
  found->second.is_offered = true;
  plan.experiment.id = found->first;
  plan.spare = found->second.spare;
  plan.preparation = found->second.preparation;
  return true;
}

void Spares::end_offer(const std::string& id, bool was_stored) {
  entries_.at(id).is_offered = false;
  if (was_stored) entries_.erase(id);
  remove_unfit();
}

std::shared_ptr<store::ExperimentLock> Spares::lock_of(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : found->second.lock;
}

void Spares::restock(const Experiment& model) {
  if (!may_serve(model)) return;
  wanted_ = model;
  if (model.wants_history) last_with_history_ = model;
  expiry_.cancel();
  // An editor that is left open holds a spare no longer than it would a sandbox.
  if (model.idle_limit.count() > 0) {
    expiry_ = self_.after(model.idle_limit, [this] {
      wanted_.reset();
      remove_unfit();
    });
  }
  remove_unfit();
  const auto in_stock = std::ranges::count_if(entries_, [&](const auto& item) {
    return !item.second.is_offered && build_of(item.second.model) == build_of(model);
  });
  for (auto count = in_stock; count < self_.settings().warm_sandboxes; ++count) {
    self_.launch(start_one(model), Reply<Done>([](const Result<Done>& started) {
                   if (!started) log::warning("spare_not_started", {{"reason", started.error().message}});
                 }));
  }
}

Task<> Spares::start_one(Experiment model) {
  const auto id = model.id = new_id(kExperimentPrefix);
  auto lock = self_.state_directory().try_lock(id);
  if (!lock) co_return;
  entries_.emplace(id, Entry{model, std::move(lock)});
  // A program's first command follows its creation at once, and should not compete with this.
  co_await self_.sleep(std::chrono::milliseconds(20));
  SandboxSpec spec{ref_to(model)};
  // That there are variables decides on a volume. Their values come with the claim.
  for (const auto& name : model.environment_keys) spec.environment.emplace(name, "");
  auto spare = co_await result_of(self_.use_engine([spec](Backend& backend) {
    return backend.part<StartsSpares>(spec.ref.base_image)->start_spare(spec);
  }));
  if (!spare) remove(id);
  auto started = unwrap(std::move(spare));
  auto stamps = (co_await result_of(take_stamps_ahead(self_, model, started))).value_or(nullptr);
  auto stock = (co_await result_of(stock_history(model, started))).value_or(Strings());
  entries_.at(id).preparation = {std::move(stamps), std::move(stock)};
  entries_.at(id).spare = std::move(started);
  remove_unfit();
  if (entries_.contains(id)) log::info("spare_ready", {{"experiment_id", id}});
}

Task<Strings> Spares::stock_history(const Experiment& model, std::shared_ptr<Spare> spare) {
  // A cached environment has its history already.
  if (model.snapshot_id || !last_with_history_ || last_with_history_->project_path != model.project_path)
    co_return {};
  const auto history = co_await self_.read_store(store::load_history, last_with_history_->id);
  co_return co_await self_.offload(
      [history, spare, path = model.workspace_path, &state = self_.state_directory()] {
        return project::stock_history(history, *spare, path, state);
      });
}

void Spares::remove_unfit() {
  Strings unfit;
  for (const auto& [id, entry] : entries_) {
    if (!entry.spare || entry.is_offered) continue;
    if (!wanted_ || build_of(entry.model) != build_of(*wanted_) || !entry.spare->is_standing_by()) {
      unfit.push_back(id);
    }
  }
  for (const auto& id : unfit) remove(id);
}

void Spares::remove(const std::string& id) {
  entries_.erase(id);
  // If this fails, it is an orphan for the next sweep.
  tell(self_.runtime().docker_client(), RemoveSandbox{id});
}

}  // namespace sandbox::actors

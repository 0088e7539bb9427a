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

Pending<std::shared_ptr<Spare>> start_container(Actor& self, const Experiment& model) {
  SandboxSpec spec{ref_to(model)};
  // That there are variables decides on a volume. Their values come with the claim.
  for (const auto& name : model.environment_keys) spec.environment.emplace(name, "");
  return self.use_engine([spec](Backend& backend) {
    return backend.part<StartsSpares>(spec.ref.base_image)->start_spare(spec);
  });
}

std::shared_ptr<store::ExperimentLock> give_new_id(Actor& self, Experiment& model) {
  model.id = new_id(kExperimentPrefix);
  if (auto lock = self.state_directory().try_lock(model.id)) return lock;
  throw internal_error(std::runtime_error("a new spare's id is taken"));
}

}  // namespace

TakenSpare::~TakenSpare() {
  // If this fails, it is an orphan for the next sweep.
  if (!is_kept_) tell(remover_, RemoveSandbox{id});
}

bool Spares::Entry::is_ready_for(const Experiment& experiment) const {
  return spare && !is_offered && spare->is_standing_by() && build_of(model) == build_of(experiment);
}

bool Spares::may_serve(const Experiment& experiment) const {
  const auto& settings = self_.settings();
  return settings.warm_sandboxes > 0 &&
         self_.context().backend.part<StartsSpares>(experiment.base_image) != nullptr &&
         self_.context().keeps_house && !experiment.parent_id && !experiment.is_bind_mounted();
}

bool Spares::offer_to(ExperimentPlan& plan) {
  const auto found = std::ranges::max_element(entries_, {}, [&](const auto& item) {
    return std::pair(item.second.is_ready_for(plan.experiment), item.second.preparation.stock.size());
  });
  if (found == entries_.end() || !found->second.is_ready_for(plan.experiment) || !may_serve(plan.experiment))
    return false;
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

std::size_t Spares::count_ready(const Experiment& model) const {
  const auto is_ready = [&](const auto& item) { return item.second.is_ready_for(model); };
  return static_cast<std::size_t>(std::ranges::count_if(entries_, is_ready));
}

Task<TakeSpares::Response> Spares::take(Experiment model, std::size_t count) {
  TakeSpares::Response taken;
  std::erase_if(entries_, [&](const auto& item) {
    const auto& [id, entry] = item;
    if (taken.size() == count || !entry.is_ready_for(model)) return false;
    taken.push_back(std::make_shared<TakenSpare>(self_.runtime(), id, entry.lock));
    taken.back()->spare = entry.spare;
    return true;
  });
  std::map<std::size_t, Pending<std::shared_ptr<Spare>>> starts;
  while (taken.size() < count) {
    auto lock = give_new_id(self_, model);
    starts.emplace(taken.size(), start_container(self_, model));
    taken.push_back(std::make_shared<TakenSpare>(self_.runtime(), model.id, std::move(lock)));
  }
  // Each is awaited, or a removal could come before the start that it is to undo.
  std::optional<Error> failure;
  for (auto& [index, start] : starts) {
    auto started = co_await result_of(std::move(start));
    if (started) taken[index]->spare = std::move(*started);
    if (!started) failure = started.error();
  }
  if (failure) throw Error(*failure);
  co_return taken;
}

void Spares::remove_outdated(const Experiment& made) {
  Strings outdated;
  for (const auto& [id, entry] : entries_) {
    if (made.sandbox && entry.is_ready_for(made) && entry.spare->has_other_image(*made.sandbox))
      outdated.push_back(id);
  }
  for (const auto& id : outdated) remove(id);
}

void Spares::want_like(const Experiment& model) {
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
  restock();
}

void Spares::restock() {
  if (!lacks_one() || std::exchange(is_restocking_, true)) return;
  self_.launch(start_missing());
}

bool Spares::lacks_one() const {
  const auto is_in_stock = [this](const auto& item) {
    return !item.second.is_offered && build_of(item.second.model) == build_of(*wanted_);
  };
  return wanted_ && std::ranges::count_if(entries_, is_in_stock) < self_.settings().warm_sandboxes;
}

Task<> Spares::start_missing() {
  while (lacks_one()) {
    // A program's first command follows its creation at once, and should not compete with this.
    co_await self_.sleep(std::chrono::milliseconds(20));
    if (!lacks_one()) break;
    const auto model = *wanted_;
    const auto started = co_await result_of(start_one(model));
    if (started) continue;
    log::warning("spare_not_started", {{"reason", started.error().message}});
    if (wanted_ && build_of(*wanted_) == build_of(model)) break;
  }
  is_restocking_ = false;
}

Task<> Spares::start_one(Experiment model) {
  auto lock = give_new_id(self_, model);
  const auto id = model.id;
  entries_.emplace(id, Entry{model, std::move(lock)});
  auto spare = co_await result_of(start_container(self_, model));
  if (!spare) remove(id);
  auto started = unwrap(std::move(spare));
  auto stamps = (co_await result_of(take_stamps_ahead(self_, model, started))).value_or(nullptr);
  auto stock = (co_await result_of(stock_history(model, started))).value_or(Strings());
  entries_.at(id).preparation = {std::move(stamps), std::move(stock)};
  entries_.at(id).spare = started;
  const bool has_stopped = !started->is_standing_by();
  remove_unfit();
  // Or one that cannot last would be started again and again.
  if (has_stopped) throw Error(ErrorCode::sandbox_startup_failed, "It stopped at once.");
  if (entries_.contains(id)) log::info("spare_ready", {{"experiment_id", id}});
}

Task<Strings> Spares::stock_history(const Experiment& model, std::shared_ptr<Spare> spare) {
  // A cached environment has its history already.
  if (model.snapshot_id || !last_with_history_ || last_with_history_->project_path != model.project_path)
    co_return {};
  // It is large, and only the next creation gains by it.
  if (std::ranges::any_of(entries_, [](const auto& item) {
        return !item.second.is_offered && !item.second.preparation.stock.empty();
      })) {
    co_return {};
  }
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

#include "actors/experiment/turns.hpp"

#include <fmt/format.h>

#include "actors/flows/recovery.hpp"
#include "actors/flows/teardown.hpp"
#include "store/tables/experiments.hpp"

namespace sandbox::actors {
namespace {

/// Long enough to outwait another server's quick call, and short enough not to look like a hang.
constexpr auto kLockPatience = 3s;
constexpr auto kLockRetry = 50ms;

}  // namespace

Task<Turn> Turns::take(Purpose purpose, Caller caller, std::function<void(const Error&)> answer_late) {
  Turn turn{.place = line_.join(self_, self_.id(), caller.cancellation)};
  const auto stage = std::make_shared<Stage>(Stage::waiting);
  if (caller.deadline) {
    turn.deadline = self_.at(*caller.deadline, [this, stage, answer_late, ticket = turn.place.ticket()] {
      const auto error = too_late(std::exchange(*stage, Stage::given_up) == Stage::begun);
      answer_late(error);
      if (ticket) ticket->fail(error);
    });
  }
  co_await turn.place.reach_front();
  co_await lock_and_load(turn, purpose, *stage);
  if (std::exchange(*stage, Stage::begun) == Stage::given_up) throw too_late(false);
  if (caller.cancellation.stop_requested()) throw cancelled_call();
  if (purpose == Purpose::watch) turn.lock.reset();
  co_return turn;
}

Turn Turns::take_first(Experiment experiment, std::shared_ptr<store::ExperimentLock> lock) {
  lock_ = lock;
  saw(experiment);
  return {line_.join(self_, self_.id()), std::move(experiment), std::move(lock)};
}

Task<> Turns::lock_and_load(Turn& turn, Purpose purpose, const Stage& stage) {
  const auto patient_until = self_.now() + kLockPatience;
  auto& experiment = turn.experiment;
  for (;; co_await self_.sleep(kLockRetry)) {
    turn.lock = held_lock();
    const bool was_held = turn.lock != nullptr;
    if (!was_held && purpose != Purpose::watch)
      lock_ = turn.lock = self_.state_directory().try_lock(self_.id());
    saw(experiment = co_await self_.read_store(store::load_experiment, self_.id()));
    if (was_held) co_return;
    // A turn that only watches needs the lock for nothing but to learn whether work in flight has an owner.
    if (purpose == Purpose::watch && experiment.is_unsettled()) {
      lock_ = turn.lock = self_.state_directory().try_lock(self_.id());
      saw(experiment = co_await self_.read_store(store::load_experiment, self_.id()));
    }
    if (turn.lock) break;

    const bool is_creating = experiment.status == ExperimentStatus::creating;
    if (stage == Stage::given_up || (purpose != Purpose::change && !is_creating)) co_return;
    if (!is_creating && self_.now() >= patient_until) throw held_by_another_server(self_.id());
  }
  // Work in flight under a lock that was free has lost its owner.
  if (experiment.is_working()) saw(experiment = co_await self_.in_child("recovery", recover, experiment));
  if (experiment.destroy_step)
    saw(experiment = co_await self_.in_child("teardown", finish_destroy, experiment));
}

Error Turns::too_late(bool has_begun) const {
  const bool is_creating = last_seen_ && last_seen_->status == ExperimentStatus::creating;
  const auto* situation = has_begun     ? "is still working on this call, which goes on"
                          : is_creating ? "is still CREATING, so this call did nothing"
                                        : "is still working on an earlier call, so this one did nothing";
  return {ErrorCode::experiment_busy,
          fmt::format("Experiment {} {}. Call get_experiment to wait for it, then call again.", self_.id(),
                      situation),
          {{"experiment_id", self_.id()}, {"status", last_seen_ ? name_of(last_seen_->status) : ""}}};
}

Error held_by_another_server(const std::string& experiment_id) {
  return {
      ErrorCode::experiment_busy,
      fmt::format(
          "Another sandbox-mcp process, perhaps in another editor window, is working in experiment {}. Call "
          "again when that work has ended, or cancel it from there.",
          experiment_id),
      {{"experiment_id", experiment_id}}};
}

}  // namespace sandbox::actors

#include "actors/experiment/turns.hpp"

#include <fmt/format.h>

#include "actors/tasks/recovery.hpp"
#include "actors/tasks/teardown.hpp"
#include "store/experiments.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;

/// Long enough to outwait another server's quick call, and short enough not to look like a hang.
constexpr auto kLockPatience = 3s;
constexpr auto kLockRetry = 50ms;

}  // namespace

void Turns::take(Claim claim) {
  auto& entry = queue_.emplace_back(Entry{std::move(claim)});
  if (const auto deadline = entry.claim.caller.deadline) {
    entry.deadline_timer = self_.at(*deadline, [this, &entry] { expire(entry); });
  }
  // Calls that were cancelled no longer count against their client's limits, so they must hold nothing.
  for (auto& waiting : queue_) {
    if (waiting.claim.caller.cancellation.stop_requested() && !waiting.begun) waiting.claim.begin = nullptr;
  }
  if (queue_.size() == 1) prepare(self_.now());
}

Turn Turns::take_first(Experiment experiment, std::shared_ptr<void> lock) {
  queue_.push_back({.begun = true});
  lock_ = lock;
  saw(experiment);
  return {std::move(experiment), std::move(lock), end_of_turn()};
}

Reply<Done> Turns::end_of_turn() {
  return self_.resume_with<Done>([this](const Result<Done>& /*dropped*/) { advance(); });
}

void Turns::advance() {
  self_.cancel(queue_.front().deadline_timer);
  queue_.pop_front();
  if (!queue_.empty()) prepare(self_.now());
}

void Turns::prepare(Instant waiting_since, bool seems_unsettled) {
  auto lock = held_lock();
  const bool held_throughout = lock != nullptr;
  // A turn that only watches needs the lock for nothing but to learn whether work in flight has an owner.
  const bool tries_lock = queue_.front().claim.purpose != Purpose::watch || seems_unsettled;
  try {
    if (!lock && tries_lock) lock_ = lock = self_.state_directory().try_lock(self_.id());
  } catch (const Error& error) {
    return begin(tl::unexpected<Error>(error), nullptr);
  }
  const auto load = [id = self_.id()](store::Database& database) {
    return store::load_experiment(database, id);
  };
  self_.read_store(load).always([=, this](Result<Experiment> experiment) {
    if (!experiment || held_throughout) return begin(std::move(experiment), lock);
    saw(*experiment);
    const bool is_creating = experiment->status == ExperimentStatus::creating;
    if (experiment->is_unsettled() && !tries_lock) return prepare(waiting_since, true);
    // Work in flight under a lock that was free has lost its owner.
    if (experiment->is_unsettled() && lock) return settle_abandoned(*experiment, lock);
    const auto& entry = queue_.front();
    if (lock || entry.given_up || (entry.claim.purpose != Purpose::change && !is_creating)) {
      return begin(std::move(experiment), lock);
    }
    if (!is_creating && self_.now() - waiting_since >= kLockPatience) {
      return begin(tl::unexpected<Error>(held_by_another_server(self_.id())), nullptr);
    }
    self_.after(kLockRetry, [=, this] { prepare(waiting_since); });
  });
}

void Turns::settle_abandoned(const Experiment& experiment, const std::shared_ptr<void>& lock) {
  if (experiment.is_working()) {
    return recover(self_, experiment).always([this, lock](Result<Experiment> settled) {
      settled && settled->destroy_step ? settle_abandoned(*settled, lock) : begin(std::move(settled), lock);
    });
  }
  finish_destroy(self_, experiment).always([this, lock](Result<Experiment> settled) {
    begin(std::move(settled), lock);
  });
}

void Turns::begin(Result<Experiment> experiment, std::shared_ptr<void> lock) {
  auto& entry = queue_.front();
  if (entry.claim.purpose == Purpose::watch) lock.reset();
  const auto end = end_of_turn();
  entry.begun = true;
  if (experiment) saw(*experiment);
  if (entry.given_up || entry.claim.caller.cancellation.stop_requested()) return;
  try {
    entry.claim.begin({unwrap(std::move(experiment)), std::move(lock), end});
  } catch (const Error& error) {
    entry.claim.refuse(error);
  }
}

void Turns::expire(Entry& entry) {
  entry.given_up = true;
  // It holds the request, which may be large.
  entry.claim.begin = nullptr;
  const bool is_creating = last_seen_ && last_seen_->status == ExperimentStatus::creating;
  const auto* situation = entry.begun   ? "is still working on this call, which goes on"
                          : is_creating ? "is still CREATING, so this call did nothing"
                                        : "is still working on an earlier call, so this one did nothing";
  entry.claim.refuse(
      Error(ErrorCode::experiment_busy,
            fmt::format("Experiment {} {}. Call get_experiment to wait for it, then call again.", self_.id(),
                        situation),
            {{"experiment_id", self_.id()}, {"status", last_seen_ ? name_of(last_seen_->status) : ""}}));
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

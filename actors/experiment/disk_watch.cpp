#include "actors/experiment/disk_watch.hpp"

#include <fmt/format.h>

#include "core/base/log.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {
namespace {

using std::chrono::milliseconds;

/// The next measurement comes before a disk this fast could reach the limit.
constexpr std::int64_t kBytesPerMs = kGiB / 1000;
constexpr milliseconds kShortestPause = 500ms;
constexpr milliseconds kLongestPause = 10s;
/// Pauses double while all is quiet, up to this.
constexpr milliseconds kLongestQuietPause = 5min;
/// So that measuring never takes much of the engine's time.
constexpr int kPausePerCost = 5;
constexpr int kVolumePausePerCost = 20;
/// A command that clears up may well write a log of that.
constexpr std::int64_t kToleratedGrowth = kMiB;

/// A sandbox and its services share one limit.
std::optional<DiskUse> measure_all(const Experiment& experiment, bool with_volumes, MeasuresDisk& engine) {
  auto all = engine.measure_disk(ref_to(experiment), with_volumes);
  for (const auto& service : experiment.services) {
    const auto use = all && service.container ? engine.measure_disk(ref_to(experiment, service), with_volumes)
                                              : std::nullopt;
    if (!use) continue;
    all->own_bytes += use->own_bytes;
    all->volume_bytes = all->volume_bytes && use->volume_bytes
                            ? std::optional(*all->volume_bytes + *use->volume_bytes)
                            : std::nullopt;
  }
  return all;
}

}  // namespace

void DiskWatch::note_work() {
  saw_work_ = may_be_waking_ = true;
  quiet_rounds_ = 0;
  if (!is_needed() || is_measuring_) return;
  if (!timer_.is_set() || self_.now() + pause() < due_) schedule();
}

void DiskWatch::note_work(const Experiment& experiment) {
  new_sandbox_ = experiment.sandbox;
  note_work();
}

void DiskWatch::resume() {
  may_be_waking_ = true;
  if (is_needed() && !is_measuring_ && !timer_.is_set()) schedule();
}

bool DiskWatch::is_needed() const { return self_.settings().max_disk_bytes != 0; }

milliseconds DiskWatch::pause() const {
  const milliseconds to_fill((self_.settings().max_disk_bytes - used_) / kBytesPerMs);
  const auto usual = std::clamp(to_fill, kShortestPause, kLongestPause);
  return std::max(std::min(usual * (1 << std::min(quiet_rounds_, 10)), kLongestQuietPause),
                  cost_ * kPausePerCost);
}

void DiskWatch::schedule() {
  due_ = self_.now() + pause();
  timer_ = self_.at(due_, [this] { self_.launch(take_round()); });
}

Task<> DiskWatch::take_round() {
  is_measuring_ = true;
  const auto goes_on = co_await result_of(measure());
  is_measuring_ = false;
  if (!goes_on) {
    log::warning("disk_not_measured", {{"experiment_id", self_.id()}, {"reason", goes_on.error().message}});
    quiet_rounds_ = jobs_.count_in_line() > 0 ? 0 : quiet_rounds_ + 1;
  }
  if (goes_on.value_or(true)) schedule();
}

Task<bool> DiskWatch::measure() {
  auto experiment = co_await self_.read_store(store::find_experiment, self_.id());
  if (experiment && experiment->status == ExperimentStatus::creating && new_sandbox_)
    experiment->sandbox = new_sandbox_;
  if (!experiment || !experiment->has_live_sandbox()) co_return false;
  if (self_.context().backend.part<MeasuresDisk>(experiment->base_image) == nullptr) co_return false;
  const auto began = self_.now();
  const bool with_volumes = began >= volumes_due_;
  const auto use = co_await self_.use_engine([with_volumes, it = *experiment](Backend& backend) {
    return measure_all(it, with_volumes, *backend.part<MeasuresDisk>(it.base_image));
  });
  // It has stopped. Unless it is being woken at this moment, the next work starts the watch again.
  if (!use) co_return std::exchange(may_be_waking_, false);
  const auto cost = std::chrono::ceil<milliseconds>(self_.now() - began);
  if (with_volumes) volumes_due_ = self_.now() + cost * kVolumePausePerCost;
  if (!with_volumes || use->volume_bytes == 0) cost_ = cost;
  volume_bytes_ = use->volume_bytes.value_or(volume_bytes_);
  const auto inherited = co_await self_.read_store(store::count_inherited_bytes, self_.id());
  judge(*experiment, std::max<std::int64_t>(use->own_bytes - inherited, 0) + volume_bytes_);
  co_return true;
}

void DiskWatch::judge(const Experiment& experiment, std::int64_t used) {
  const auto before = std::exchange(used_, used);
  const bool has_jobs = jobs_.count_in_line() > 0;
  const bool was_used = std::exchange(used_at_, experiment.used_at) != experiment.used_at;
  const bool was_working = std::exchange(saw_work_, false) || was_used || has_jobs ||
                           experiment.status == ExperimentStatus::running;
  quiet_rounds_ = was_working || used != before ? 0 : quiet_rounds_ + 1;
  if (used <= self_.settings().max_disk_bytes) {
    has_been_warned_ = false;
    return least_while_over_.reset();
  }

  least_while_over_ = std::min(least_while_over_.value_or(used), used);
  if (used <= before || used <= *least_while_over_ + kToleratedGrowth) return;
  least_while_over_.reset();
  log::warning("disk_limit_exceeded", {{"experiment_id", experiment.id}, {"bytes", used}});
  if (has_jobs) {
    jobs_.end_running(fmt::format("Killed, since the sandbox holds {} and went on writing. {}",
                                  format_byte_size(used), cause()));
  }
  // The jobs may be innocent, and an agent that keeps working would shield the real writer for ever.
  if (std::exchange(has_been_warned_, true) || !was_working) {
    self_.launch(
        leave_notice(experiment, "The sandbox was stopped, since a process in it went on writing. ", true));
  } else if (!has_jobs) {
    self_.launch(leave_notice(experiment, "The sandbox holds too much. ", false));
  }
}

Task<> DiskWatch::leave_notice(Experiment experiment, std::string notice, bool stops_sandbox) {
  co_await result_of(self_.write_store(store::add_notice, experiment.id, notice + cause()));
  // What writes may be a service or a leftover. The guest could be tampered with; the engine not.
  if (stops_sandbox) co_await self_.use_engine(&Backend::stop, ref_to(experiment));
}

std::string DiskWatch::cause() const {
  return fmt::format(
      "Its disk limit is {} (SANDBOX_MCP_MAX_DISK_BYTES): delete files, or ask the user to raise that.",
      format_byte_size(self_.settings().max_disk_bytes));
}

}  // namespace sandbox::actors

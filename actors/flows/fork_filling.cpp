#include "actors/flows/fork_filling.hpp"

#include "actors/flows/edit_survey.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/snapshots.hpp"
#include "core/base/log.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/snapshots.hpp"

namespace sandbox::actors {
namespace {

// For all the forks together. Beyond these a commit is about as quick, and the forks share its one layer.
constexpr std::int64_t kMostBytesWithSpares = 512 * kMiB;
constexpr std::int64_t kMostBytesWithStarts = 128 * kMiB;
constexpr std::chrono::seconds kPatience{20};

Task<FilledForks> take_and_fill(Actor& self, Experiment source, Experiment model, std::size_t count) {
  const auto forks = static_cast<std::int64_t>(count);
  FilledForks filled;
  filled.image_snapshot = co_await self.read_store(
      [id = source.id, forks, capacity = self.settings().max_concurrent_experiments](Database& database) {
        store::check_capacity(database, capacity, forks, 1);
        return store::image_snapshot_of(database, id);
      });
  model.snapshot_id = filled.image_snapshot;
  auto parent = ref_to(source);
  parent.snapshot_id = filled.image_snapshot;
  auto described = self.use_engine([parent](Backend& backend) {
    return backend.part<SharesImages>(parent.base_image)->describe_own_files(parent);
  });
  co_await prepare_for_copies(self, source);
  auto wish = co_await described;
  const bool has_spares = co_await self.ask(self.runtime().registry(), CountSpares{model}) >= count;
  wish.most_bytes = (has_spares ? kMostBytesWithSpares : kMostBytesWithStarts) / forks;
  auto files = co_await in_sandbox(
      self, source, [wish](Guest& guest) { return guest.read_own_files(wish); }, IfStopped::fail);

  filled.spares = co_await self.ask(self.runtime().registry(), TakeSpares{model, count});
  std::vector<std::shared_ptr<Spare>> spares;
  spares.reserve(count);
  for (const auto& taken : filled.spares) {
    // Their files cannot show that: two images may differ only in their user or variables.
    if (taken->spare->has_other_image(source.sandbox.value()))
      throw Error(ErrorCode::sandbox_backend_error, "A spare stands on another image.");
    spares.push_back(taken->spare);
  }
  filled.size_bytes = co_await self.use_engine(
      [files = std::move(files), spares, image = model.base_image](Backend& backend) {
        return backend.part<SharesImages>(image)->pass_own_files(files, spares);
      });
  filled.untouched = co_await find_untouched_files(self, source);
  co_return filled;
}

}  // namespace

Task<std::optional<FilledForks>> fill_forks(Actor& self, const Experiment& source, const Experiment& model,
                                            std::size_t count, const Caller& caller) {
  if (self.context().backend.part<SharesImages>(source.base_image) == nullptr || !source.services.empty() ||
      source.is_bind_mounted()) {
    co_return std::nullopt;
  }
  auto [answer, reply] = self.expect<FilledForks>();
  self.launch(take_and_fill(self, source, model, count), reply);
  // The caller has no ids yet. With a commit, it gets them at its deadline.
  const auto timer =
      self.at(std::min(self.now() + kPatience, caller.deadline.value_or(Instant::max())),
              [late = reply] { late.fail({ErrorCode::sandbox_backend_error, "It took too long."}); });
  auto filled = co_await result_of(std::move(answer));
  if (filled) co_return std::move(*filled);
  log::info("forks_need_commit", {{"experiment_id", source.id}, {"reason", filled.error().message}});
  co_return std::nullopt;
}

}  // namespace sandbox::actors

#include "actors/runs/run_journal.hpp"

#include "store/tables/runs.hpp"

namespace sandbox::actors {

void RunJournal::note(RunEvent event) {
  auto* last = events_.empty() ? nullptr : &events_.back();
  const bool continues = last != nullptr && !last->chunk.empty() && last->kind == event.kind &&
                         last->number == event.number && std::ssize(last->chunk) < 32 * kKiB;
  if (continues) {
    last->chunk += event.chunk;
    last->truncated = event.truncated;
    return;
  }
  event.id = ++last_event_;
  events_.push_back(std::move(event));
}

void RunJournal::save() {
  has_news_ = true;
  if (!std::exchange(is_writing_, true)) self_.launch(write_news());
}

Pending<Done> RunJournal::saved() {
  auto [written, reply] = self_.expect<Done>();
  waiting_.push_back(std::move(reply));
  save();
  return std::move(written);
}

RunJournal::Batch RunJournal::take_batch() {
  const auto& it = run_;
  Batch batch{.news = {.id = it.id,
                       .state = it.state,
                       .started_at = it.started_at,
                       .ended_at = it.ended_at,
                       .experiment_id = it.experiment_id,
                       .container_id = it.container_id,
                       .sandbox_name = it.sandbox_name,
                       .artifacts = it.artifacts,
                       .artifacts_folder = it.artifacts_folder,
                       .artifacts_error = it.artifacts_error,
                       .error = it.error},
              .events = std::exchange(events_, {})};
  for (const auto index : std::exchange(changed_commands_, {})) {
    batch.news.commands.push_back(it.commands.at(static_cast<std::size_t>(index)));
  }
  return batch;
}

Task<> RunJournal::write_news() {
  while (std::exchange(has_news_, false)) {
    const auto batch = std::make_shared<const Batch>(take_batch());
    const auto waiting = std::exchange(waiting_, {});
    for (;; co_await self_.sleep(std::chrono::seconds(1))) {
      const auto saved = co_await result_of(self_.write_store(
          [batch](Database& database) { store::save_run(database, batch->news, batch->events); }));
      if (saved) break;
      failed_(saved.error());
      if (!may_pass(saved.error())) co_return;
    }
    if (!batch->events.empty()) send(manager_, RunAdvanced{run_.id, batch->events.back().id});
    for (const auto& reply : waiting) reply(Done{});
  }
  is_writing_ = false;
}

}  // namespace sandbox::actors

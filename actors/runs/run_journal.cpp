#include "actors/runs/run_journal.hpp"

#include "store/runs.hpp"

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

void RunJournal::save(std::function<void()> next) {
  if (next) waiting_.push_back(std::move(next));
  has_news_ = true;
  if (!is_writing_) begin_write();
}

void RunJournal::begin_write() {
  is_writing_ = true;
  has_news_ = false;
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
  write(std::make_shared<const Batch>(std::move(batch)), std::exchange(waiting_, {}));
}

void RunJournal::write(const std::shared_ptr<const Batch>& batch,
                       const std::vector<std::function<void()>>& waiting) {
  self_
      .write_store(
          [batch](store::Database& database) { store::save_run(database, batch->news, batch->events); })
      .always([=, this](const Result<Done>& saved) {
        if (!saved) {
          if (may_pass(saved.error())) {
            self_.after(std::chrono::seconds(1), [=, this] { write(batch, waiting); });
          }
          return listener_.failed(saved.error());
        }
        if (!batch->events.empty()) listener_.advanced(batch->events.back().id);
        for (const auto& next : waiting) next();
        is_writing_ = false;
        if (has_news_) begin_write();
      });
}

}  // namespace sandbox::actors

#include "store/tables/replays.hpp"

#include "core/base/text.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::store {
namespace {

constexpr std::size_t kSummaryBytes = 120;
/// As many again may follow if they differ.
constexpr int kStepsShown = 100;

/// An experiment's history, up to a job and a write.
struct Stretch {
  std::optional<std::string> experiment_id;
  std::int64_t last_job = INT64_MAX;
  std::int64_t last_write = INT64_MAX;
};

/// Oldest first.
std::vector<Stretch> stretches_of(Database& database, const std::string& experiment_id) {
  std::vector<Stretch> stretches;
  for (Stretch next{experiment_id}; next.experiment_id;) {
    stretches.insert(stretches.begin(), next);
    auto row = database.query("SELECT parent_id, parent_job, parent_write FROM experiments WHERE id = ?",
                              next.experiment_id);
    if (!row.next()) throw experiment_not_found(*next.experiment_id);
    row.read(next.experiment_id, next.last_job, next.last_write);
  }
  return stretches;
}

template <class... Values>
std::vector<ReplayStep> select_steps(Database& database, const std::string& clause, const Values&... values) {
  Statement rows = database.query(
      "SELECT position, kind, original, summary, original_exit_code, job_id, exit_code, same, note "
      "FROM replay_steps WHERE experiment_id = ?1 " +
          clause,
      values...);
  return rows.list<ReplayStep>([](auto& it) {
    return std::tie(it.index, it.kind, it.original, it.summary, it.original_exit_code, it.job_id,
                    it.exit_code, it.same, it.note);
  });
}

}  // namespace

void add_replay_steps(Database& database, const Experiment& replay) {
  std::int64_t position = 0;
  for (const auto& [id, last_job, last_write] : stretches_of(database, replay.replay_of.value())) {
    // A job that was cancelled in the queue never did anything.
    auto rows = database.query(
        "SELECT kind, number, command, exit_code, number AS job, 0 AS write FROM jobs WHERE experiment_id = "
        "?1 "
        "AND number <= ?2 AND kind NOT IN ('entrypoint', 'environment') AND NOT is_automatic AND started_at "
        "NOT NULL UNION ALL "
        "SELECT kind, number, iif(files_synced IS NULL, path, 'files from the host: ' || files_synced), "
        "NULL, "
        "ifnull(after_job, 0), number FROM file_writes WHERE experiment_id = ?1 AND number <= ?3 ORDER BY "
        "job, write",
        id, last_job, last_write);
    while (rows.next()) {
      ReplayStep it;
      rows.read(it.kind, it.original, it.summary, it.original_exit_code);
      database.run(
          "INSERT INTO replay_steps (experiment_id, position, kind, original, summary, original_exit_code) "
          "VALUES (...)",
          replay.id, position++, it.kind, it.original, abbreviate(it.summary, kSummaryBytes),
          it.original_exit_code);
    }
  }
}

void update_replay_step(Database& database, const std::string& experiment_id, const ReplayStep& step) {
  database.run(
      "UPDATE replay_steps SET job_id = ?, exit_code = ?, same = ?, note = ? WHERE experiment_id = ? AND "
      "position = ?",
      step.job_id, step.exit_code, step.same, step.note, experiment_id, step.index);
}

std::vector<ReplayStep> load_replay_steps(Database& database, const std::string& experiment_id) {
  return select_steps(database, "ORDER BY position", experiment_id);
}

std::optional<Replay> load_replay(Database& database, const Experiment& experiment) {
  if (!experiment.replay_of) return std::nullopt;
  return Replay{select_steps(database, "AND (position < ?2 OR NOT same) ORDER BY position LIMIT 2 * ?2",
                             experiment.id, kStepsShown),
                database.value<std::int64_t>("SELECT count(*) FROM replay_steps WHERE experiment_id = ?",
                                             experiment.id)};
}

std::vector<Experiment> load_lineage(Database& database, const std::string& experiment_id) {
  std::vector<Experiment> lineage;
  for (const auto& stretch : stretches_of(database, experiment_id)) {
    lineage.push_back(load_experiment(database, *stretch.experiment_id));
  }
  return lineage;
}

std::optional<Baseline> load_first_baseline(Database& database, const std::string& experiment_id) {
  return load_baseline(
      database, database.value<std::int64_t>("SELECT min(number) FROM baselines WHERE experiment_id = ?",
                                             stretches_of(database, experiment_id).front().experiment_id));
}

Job load_original_job(Database& database, const ReplayStep& step) {
  auto job =
      load_job(database, database.value<std::string>("SELECT id FROM jobs WHERE number = ?", step.original));
  job.input = database.value<std::string>("SELECT input FROM jobs WHERE number = ?", step.original);
  return job;
}

OriginalWrite load_original_write(Database& database, const ReplayStep& step) {
  auto row = database.query(
      "SELECT at, path, content, old_text, replace_all, from_baseline, to_baseline FROM file_writes WHERE "
      "number = ?",
      step.original);
  if (!row.next()) throw std::logic_error("a write was forgotten during its replay");
  OriginalWrite it;
  row.read(it.at, it.path, it.content, it.old_text, it.replace_all, it.from_baseline, it.to_baseline);
  return it;
}

}  // namespace sandbox::store

#include "store/inventory.hpp"

#include <fmt/format.h>

#include "store/experiments.hpp"
#include "store/reports.hpp"
#include "store/trees.hpp"

namespace sandbox::store {
namespace {

constexpr const char* kHasNoSandbox =
    "(status = 'DESTROYED' OR (status != 'CREATING' AND container_id IS NULL))";

std::vector<std::string> first_column(Statement rows) {
  std::vector<std::string> values;
  while (rows.next()) values.push_back(rows.get<std::string>());
  return values;
}

}  // namespace

std::vector<std::string> match_ids(Database& database, const std::string& typed) {
  auto exact =
      first_column(database.query("SELECT id FROM experiments WHERE id = ?1 OR identifier = ?1 ORDER BY id = "
                                  "?1 DESC, number DESC LIMIT 1",
                                  typed));
  if (!exact.empty()) return exact;
  const auto prefix = typed.starts_with("exp_") ? typed : "exp_" + typed;
  // An unset variable in a script must not name the only experiment.
  if (prefix == "exp_") return {};
  return first_column(database.query(
      "SELECT id FROM experiments WHERE substr(id, 1, length(?1)) = ?1 ORDER BY number DESC", prefix));
}

std::vector<Report> list_reports(Database& database, bool includes_destroyed, std::int64_t limit) {
  const auto ids = first_column(database.query(
      fmt::format("SELECT id FROM experiments WHERE ? OR NOT {} ORDER BY number DESC LIMIT ?", kHasNoSandbox),
      includes_destroyed, limit > 0 ? limit : -1));
  std::vector<Report> reports;
  reports.reserve(ids.size());
  for (const auto& id : ids) reports.push_back(load_report(database, id, load_changes(database, id)));
  return reports;
}

std::vector<Forgettable> forgettable_experiments(Database& database, Timestamp time) {
  auto rows = database.query(
      fmt::format(
          "SELECT id, EXISTS (SELECT 1 FROM baselines JOIN patch_files AS new ON baseline = baselines.number "
          "WHERE experiment_id = it.id AND NOT EXISTS (SELECT 1 FROM merge_bases AS base WHERE "
          "base.experiment_id = it.id AND base.path = new.path AND base.kind IS new.kind AND "
          "base.digest = new.digest AND base.permissions & 64 = new.permissions & 64)), "
          "EXISTS (SELECT 1 FROM applies WHERE experiment_id = it.id) FROM experiments AS it WHERE {} "
          "AND (SELECT max(at) FROM transitions WHERE experiment_id = it.id) < ?1 "
          "AND NOT EXISTS (SELECT 1 FROM applies WHERE experiment_id = it.id AND (state != 'applied' OR at "
          ">= ?1)) "
          "AND NOT EXISTS (SELECT 1 FROM runs WHERE experiment_id = it.id) ORDER BY number DESC",
          kHasNoSandbox),
      time);
  std::vector<Forgettable> experiments;
  while (rows.next()) {
    auto& it = experiments.emplace_back();
    rows.read(it.id, it.has_unapplied_changes, it.has_applies);
  }
  return experiments;
}

void forget_experiments(Database& database, const std::vector<std::string>& ids) {
  for (const auto& id : ids) forget_experiment(database, id);
  database.run(
      "DELETE FROM trees WHERE number NOT IN (SELECT tree FROM baselines UNION SELECT from_tree FROM "
      "file_writes "
      "WHERE from_tree NOT NULL UNION SELECT to_tree FROM file_writes WHERE to_tree NOT NULL)");
}

}  // namespace sandbox::store

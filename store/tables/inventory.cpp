#include "store/tables/inventory.hpp"

#include <set>

#include <fmt/format.h>

#include "store/tables/applies.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/file_lists.hpp"
#include "store/tables/reports.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::store {
namespace {

/// Takes out those that something which stays comes from.
void keep_sources(Database& database, std::vector<Forgettable>& experiments,
                  const std::vector<std::string>& snapshots_going) {
  std::set<std::string> going(snapshots_going.begin(), snapshots_going.end());
  for (const auto& it : experiments) going.insert(it.id);
  // Newest first, since a source is older than whatever needs it.
  auto rows = database.query(
      "SELECT id, experiment_id, 1 << 62 FROM snapshots UNION ALL SELECT id, ifnull(parent_id, replay_of), "
      "number "
      "FROM experiments WHERE parent_id NOT NULL OR (replay_of NOT NULL AND status = 'CREATING') ORDER BY 3 "
      "DESC");
  while (rows.next()) {
    if (!going.contains(rows.get<std::string>())) going.erase(rows.get<std::string>());
  }
  std::erase_if(experiments, [&](const Forgettable& it) { return !going.contains(it.id); });
}

}  // namespace

std::vector<std::string> match_ids(Database& database, const std::string& typed) {
  auto exact = database.strings(
      "SELECT id FROM experiments WHERE id = ?1 OR identifier = ?1 ORDER BY id = "
      "?1 DESC, number DESC LIMIT 1",
      typed);
  if (!exact.empty()) return exact;
  const auto prefix = typed.starts_with("exp_") ? typed : "exp_" + typed;
  // An unset variable in a script must not name the only experiment.
  if (prefix == "exp_") return {};
  return database.strings(
      "SELECT id FROM experiments WHERE substr(id, 1, length(?1)) = ?1 ORDER BY number DESC", prefix);
}

std::vector<Report> list_reports(Database& database, bool includes_destroyed) {
  const auto ids = database.strings(
      fmt::format("SELECT id FROM experiments WHERE ? OR {} ORDER BY number DESC", kHoldsSandbox),
      includes_destroyed);
  std::vector<Report> reports;
  reports.reserve(ids.size());
  for (const auto& id : ids) reports.push_back(load_last_report(database, id));
  return reports;
}

std::vector<Forgettable> forgettable_experiments(Database& database, Timestamp time,
                                                 const std::vector<std::string>& snapshots_going) {
  auto rows = database.query(
      fmt::format("SELECT id, EXISTS (SELECT 1 FROM applies WHERE experiment_id = it.id UNION ALL "
                  "SELECT 1 FROM branch_moves WHERE experiment_id = it.id) FROM experiments AS it "
                  "WHERE NOT {} AND (SELECT max(at) FROM transitions WHERE experiment_id = it.id) < ?1 "
                  "AND NOT EXISTS (SELECT 1 FROM applies WHERE experiment_id = it.id AND at >= ?1) "
                  "AND NOT EXISTS (SELECT 1 FROM branch_moves WHERE experiment_id = it.id AND at >= ?1) "
                  "AND NOT EXISTS (SELECT 1 FROM runs WHERE experiment_id = it.id) ORDER BY number DESC",
                  kHoldsSandbox),
      time);
  auto experiments = rows.list<Forgettable>([](auto& it) { return std::tie(it.id, it.has_applies); });
  for (auto& it : experiments) it.has_unapplied_changes = has_unapplied_changes(database, it.id);
  keep_sources(database, experiments, snapshots_going);
  return experiments;
}

void forget_experiments(Database& database, const std::vector<std::string>& ids) {
  for (const auto& id : ids) {
    // Only a spent one can be left, whose image a sweep then finds unclaimed.
    database.run("DELETE FROM snapshots WHERE experiment_id = ?", id);
    forget_experiment(database, id);
  }
  forget_unused_trees(database);
}

}  // namespace sandbox::store

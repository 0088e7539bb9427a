#include "store/tables/hosts.hpp"

namespace sandbox::store {
namespace {

constexpr int kMostHosts = 1000;

std::string select_hosts(const char* clause) {
  return std::string(
             "SELECT host, port, allowed, refused, failed, reason FROM hosts WHERE experiment_id = ? ") +
         clause;
}

std::vector<HostRecord> read_hosts(Statement rows) {
  std::vector<HostRecord> hosts;
  while (rows.next()) {
    auto& it = hosts.emplace_back();
    rows.read(it.destination.host, it.destination.port, it.allowed, it.refused, it.failed, it.reason);
  }
  return hosts;
}

}  // namespace

void record_attempt(Database& database, const std::string& experiment_id, const Attempt& attempt) {
  const auto& [destination, passage, reason] = attempt;
  const bool is_allowed = passage == Passage::allowed;
  const auto attempts = database.value<std::int64_t>(
      "INSERT INTO hosts VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
      "allowed = allowed + excluded.allowed, refused = refused + excluded.refused, "
      "failed = failed + excluded.failed, reason = ifnull(excluded.reason, reason), "
      "troubled_at = ifnull(excluded.troubled_at, troubled_at) RETURNING allowed + refused + failed",
      experiment_id, destination.host, destination.port, is_allowed, passage == Passage::refused,
      passage == Passage::failed, is_allowed ? std::nullopt : std::optional(reason),
      is_allowed ? std::nullopt : std::optional(current_time()));
  if (attempts > 1) return;
  database.run(
      "DELETE FROM hosts WHERE experiment_id = ?1 AND (host, port) IN (SELECT host, port FROM hosts WHERE "
      "experiment_id = ?1 AND (host, port) != (?2, ?3) ORDER BY allowed DESC, troubled_at DESC LIMIT -1 "
      "OFFSET ?4)",
      experiment_id, destination.host, destination.port, kMostHosts - 1);
}

std::vector<HostRecord> load_hosts(Database& database, const std::string& experiment_id) {
  return read_hosts(database.query(select_hosts("ORDER BY host, port"), experiment_id));
}

std::vector<HostRecord> load_unreached_hosts(Database& database, const std::string& experiment_id,
                                             Timestamp since) {
  return read_hosts(
      database.query(select_hosts("AND troubled_at >= ? ORDER BY troubled_at"), experiment_id, since));
}

}  // namespace sandbox::store

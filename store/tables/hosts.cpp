#include "store/tables/hosts.hpp"

namespace sandbox::store {
namespace {

constexpr int kMostHosts = 1000;

template <class... Values>
std::vector<HostRecord> select_hosts(Database& database, const std::string& clause, const Values&... values) {
  Statement rows =
      database.query("SELECT host, port, allowed, refused, failed, reason FROM hosts " + clause, values...);
  return rows.list<HostRecord>([](auto& it) {
    return std::tie(it.destination.host, it.destination.port, it.allowed, it.refused, it.failed, it.reason);
  });
}

}  // namespace

void record_attempt(Database& database, const std::string& experiment_id, const Attempt& attempt) {
  const auto& [destination, passage, reason] = attempt;
  const bool is_allowed = passage == Passage::allowed;
  const auto attempts = database.value<std::int64_t>(
      "INSERT INTO hosts VALUES (...) ON CONFLICT DO UPDATE SET "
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
  return select_hosts(database, "WHERE experiment_id = ? ORDER BY host, port", experiment_id);
}

std::vector<HostRecord> load_unreached_hosts(Database& database, const std::string& experiment_id,
                                             Timestamp since) {
  return select_hosts(database, "WHERE experiment_id = ? AND troubled_at >= ? ORDER BY troubled_at",
                      experiment_id, since);
}

}  // namespace sandbox::store

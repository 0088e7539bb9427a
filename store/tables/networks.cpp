#include "store/tables/networks.hpp"

namespace sandbox::store {

NetworkRules load_network_rules(Database& database, const std::string& experiment_id) {
  NetworkRules rules;
  auto row = database.query(
      "SELECT network_mode, allowed_hosts, network_changes, iif(status = 'CREATING', build_access, NULL), "
      "learns_registries, has_private_files, authority_certificate, authority_key, "
      "coalesce(learned_key, image_id, '') FROM experiments WHERE id = ? AND status != 'DESTROYED'",
      experiment_id);
  if (!row.next()) return rules;
  std::optional<sandbox::Access> build_access;
  std::string key;
  row.read(rules.mode, rules.allowed_hosts, rules.changes, build_access, rules.learns,
           rules.has_private_files, rules.authority.certificate, rules.authority.key, key);
  rules.is_building = build_access.has_value();
  rules.access = build_access.value_or(sandbox::Access::registries);
  rules.learns &= rules.is_building;
  if (rules.is_building) rules.mode = NetworkMode::downloads;
  if (rules.mode == NetworkMode::downloads) {
    rules.learned_hosts =
        database.strings("SELECT host FROM learned_registries WHERE key = ? ORDER BY host", key);
  }
  return rules;
}

void set_network(Database& database, const std::string& experiment_id, NetworkMode mode,
                 const std::vector<std::string>& allowed_hosts) {
  database.run(
      "UPDATE experiments SET network_mode = ?, allowed_hosts = ?, network_changes = network_changes + 1 "
      "WHERE id = ?",
      mode, allowed_hosts, experiment_id);
}

void set_build_access(Database& database, const std::string& experiment_id,
                      std::optional<sandbox::Access> access, bool learns) {
  database.run(
      "UPDATE experiments SET build_access = ?, learns_registries = ?, network_changes = network_changes + 1 "
      "WHERE id = ?",
      access, learns, experiment_id);
}

void note_private_files(Database& database, const std::string& experiment_id) {
  database.run("UPDATE experiments SET has_private_files = 1 WHERE id = ?", experiment_id);
}

void ensure_authority(Database& database, const std::string& experiment_id) {
  if (!database.value<bool>("SELECT authority_key = '' FROM experiments WHERE id = ?", experiment_id)) return;
  const auto authority = make_authority(experiment_id);
  database.run("UPDATE experiments SET authority_certificate = ?, authority_key = ? WHERE id = ?",
               authority.certificate, authority.key, experiment_id);
}

void set_learned_key(Database& database, const std::string& experiment_id, const std::string& key) {
  database.run("UPDATE experiments SET learned_key = ? WHERE id = ?", key, experiment_id);
}

void learn_registry(Database& database, const std::string& experiment_id, const Destination& place) {
  database.run(
      "INSERT OR REPLACE INTO learned_registries SELECT learned_key, ?, ? FROM experiments "
      "WHERE id = ? AND learns_registries AND learned_key NOT NULL AND status = 'CREATING'",
      place.entry(), current_time(), experiment_id);
}

void copy_learned(Database& database, const std::string& from_key, const std::string& to_key) {
  database.run(
      "INSERT OR REPLACE INTO learned_registries SELECT ?, host, learned_at FROM learned_registries WHERE "
      "key = ?",
      to_key, from_key);
}

bool has_learned_since(Database& database, const std::string& key, Timestamp time) {
  return database.value<bool>("SELECT count(*) > 0 FROM learned_registries WHERE key = ? AND learned_at >= ?",
                              key, time);
}

}  // namespace sandbox::store

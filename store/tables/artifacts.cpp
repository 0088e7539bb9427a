#include "store/tables/artifacts.hpp"

namespace sandbox::store {

void add_artifact(Database& database, const Artifact& artifact) {
  database.run("INSERT OR REPLACE INTO artifacts VALUES (...)", artifact.id, artifact.experiment_id,
               artifact.sandbox_path, database.to_stored_path(artifact.host_path), artifact.size_bytes,
               artifact.sha256, artifact.collected_at);
}

std::vector<Artifact> load_artifacts(Database& database, const std::string& experiment_id) {
  std::vector<Artifact> artifacts;
  auto rows = database.query(
      "SELECT id, experiment_id, sandbox_path, host_path, size_bytes, sha256, collected_at FROM artifacts "
      "WHERE experiment_id = ? ORDER BY rowid",
      experiment_id);
  while (rows.next()) {
    auto& it = artifacts.emplace_back();
    rows.read(it.id, it.experiment_id, it.sandbox_path, it.host_path, it.size_bytes, it.sha256,
              it.collected_at);
    it.host_path = database.to_host_path(it.host_path);
  }
  return artifacts;
}

}  // namespace sandbox::store

#pragma once

#include "core/model/files.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// Replaces an earlier one with the same path, as its file has been replaced.
void add_artifact(Database& database, const Artifact& artifact);

std::vector<Artifact> load_artifacts(Database& database, const std::string& experiment_id);

}  // namespace sandbox::store

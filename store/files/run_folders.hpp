#pragma once

#include "core/backend/guest.hpp"
#include "core/model/run.hpp"
#include "core/model/settings.hpp"

// Each run's artifacts have a folder on the host, `<artifacts_dir>/<identifier>/<run id>`. Calls block.
namespace sandbox::store {

std::string run_folder(const RunSettings& settings, const std::string& identifier, const std::string& run_id);

struct Extracted {
  std::vector<RunArtifact> artifacts;
  /// Of files whose names the host cannot hold.
  std::optional<std::string> complaint;
};

/// Copies the regular files of `source` to the run's folder, which appears whole or not at all. A file that
/// is as it was at `previous` becomes a hard link to that copy.
Extracted extract_artifacts(FileTree& source, const Run& run, const std::optional<Run>& previous,
                            const Settings& settings);

void remove_run_folder(const Run& run, const RunSettings& settings);

}  // namespace sandbox::store

#pragma once

#include "core/guest.hpp"
#include "core/progress.hpp"
#include "workspace/selection.hpp"

namespace sandbox::workspace {

struct Import {
  Baseline baseline;
  std::int64_t files_copied = 0;
  /// The selection's, and what came up since.
  std::vector<SkippedPaths> skipped;
  std::vector<std::string> warnings;
};

/// The baseline that an import would have now, with no stamps.
Import read_project(const std::string& root, Selection selection, Contents& contents);

/// Reads each selected file once, into both the sandbox and `contents`, so the baseline is exactly what the
/// sandbox got even if the host changes meanwhile.
Import import_project(const std::string& root, Selection selection, Guest& guest, Contents& contents,
                      const Settings& settings, const ProgressSink& progress = {});

}  // namespace sandbox::workspace

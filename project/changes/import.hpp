#pragma once

#include "core/backend/guest.hpp"
#include "core/base/progress.hpp"
#include "project/files/selection.hpp"

namespace sandbox::project {

struct Import {
  Baseline baseline;
  std::int64_t files_copied = 0;
  /// The selection's, and what came up since.
  std::vector<SkippedPaths> skipped;
  std::vector<std::string> warnings;
};

/// The baseline that an import would have now, with no stamps. A file is read only if it has changed since
/// the project's last import.
Import read_project(const std::string& root, Selection selection, Contents& contents);

/// Reads each selected file once, into both the sandbox and `contents`, so the baseline is exactly what the
/// sandbox got even if the host changes meanwhile.
Import import_project(const std::string& root, Selection selection, Guest& guest, Contents& contents,
                      const Settings& settings, const ProgressSink& progress = {});

/// An import's two halves, for a workspace that is written before its guest runs.
Import begin_import(const std::string& root, Selection selection, TreeSink& workspace, Contents& contents,
                    const ProgressSink& progress);
Import finish_import(Import begun, const Selection& selection, Guest& guest, Contents& contents,
                     const Settings& settings);

/// Removes these folders with all that is in them. A path that is no folder stays.
void remove_folders(std::vector<std::string> folders, Guest& guest, const Settings& settings);

/// Makes what has run since the import no change: it puts back the files that were altered, and takes the new
/// ones into the baseline.
void settle_baseline(Baseline& baseline, Guest& guest, Contents& contents, const Settings& settings);

/// For a workspace that cannot change, and so needs no baseline.
Import copy_for_reading(const std::string& root, Selection selection, Guest& guest,
                        const ProgressSink& progress);

/// Like an import, but of a stored baseline, which must be sorted by path.
Baseline restore_baseline(Baseline baseline, Guest& guest, Contents& contents, const Settings& settings);

void send_version(const std::string& path, const FileVersion& version, std::int64_t modified_ns,
                  const Contents& contents, TreeSink& tree);

}  // namespace sandbox::project

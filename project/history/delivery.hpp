#pragma once

#include "core/backend/backend.hpp"
#include "project/history/scratch.hpp"

namespace sandbox::project {

/// Sends a spare the large files of a history that its experiment is likely to have. Gives their digests.
Strings stock_history(const StoredFiles& history, Spare& spare, const std::string& workspace_path,
                      const Contents& contents);

/// Gives a workspace in which no agent has worked this history, in place of `old`. Either may be empty.
void send_history(const StoredFiles& history, const StoredFiles& old, Guest& guest, const Depot& depot,
                  const Strings& stocked = {});

/// Brings in the host's newer history, and keeps the sandbox's own commits. Gives the history that the
/// sandbox has then, and adds to `warnings`.
StoredFiles merge_history(const StoredFiles& history, const StoredFiles& old, Guest& guest,
                          const Depot& depot, Strings& warnings);

}  // namespace sandbox::project

#pragma once

#include "core/backend/guest.hpp"
#include "project/history/scratch.hpp"

namespace sandbox::project {

/// Gives a workspace in which no agent has worked this history, in place of `old`. Either may be empty.
void send_history(const StoredFiles& history, const StoredFiles& old, Guest& guest, const Depot& depot);

/// Brings in the host's newer history, and keeps the sandbox's own commits. Gives the history that the
/// sandbox has then, and adds to `warnings`.
StoredFiles merge_history(const StoredFiles& history, const StoredFiles& old, Guest& guest,
                          const Depot& depot, Strings& warnings);

}  // namespace sandbox::project

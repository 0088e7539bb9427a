#pragma once

#include "core/guest.hpp"
#include "core/settings.hpp"

namespace sandbox::workspace {

/// Compares the sandbox with its baseline. Only files whose stamp is new, also to `previous`, are fetched,
/// and their digests and line counts come from the bytes that arrived.
ChangeSet detect_changes(const Baseline& baseline, const ChangeSet& previous, Guest& guest,
                         Contents& contents, const Settings& settings);

/// The top included.
std::vector<std::string> folders_of(const Baseline& baseline);

Error too_many_files(const Settings& settings);

}  // namespace sandbox::workspace

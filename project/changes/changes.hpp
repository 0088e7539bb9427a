#pragma once

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"

namespace sandbox::project {

/// A look needs only what it can show a diff of. Fetching a growing database each time would fill the disk.
/// The last look before a destroy saves the side files too, as far as there is room.
enum class Keep { diffable, everything, side_files_too };

struct Look {
  // NOLINTNEXTLINE(google-explicit-constructor): most looks name nothing.
  Look(Keep how_much, std::vector<std::string> globs = {}) : keep(how_much), named(std::move(globs)) {}

  Keep keep;
  /// The side files that these globs cover are fetched.
  std::vector<std::string> named;
};

/// Told of a file that has a new stamp, but is as the baseline has it.
using FoundSame = std::function<void(const std::string& path, std::int64_t stamp)>;

/// Compares the sandbox with its baseline. Only files whose stamp is new, also to `previous`, are fetched,
/// and their digests and line counts come from the bytes that arrived.
ChangeSet detect_changes(const Baseline& baseline, const ChangeSet& previous, const Look& look,
                         FileTree& workspace, Contents& contents, const Settings& settings,
                         const FoundSame& found_same = {});

}  // namespace sandbox::project

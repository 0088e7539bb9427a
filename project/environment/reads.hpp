#pragma once

#include <set>

#include "core/backend/guest.hpp"

// Which of the project's files a build has read, and so must be unchanged for it to be used again.
namespace sandbox::environment {

/// Stands for the repository among the files that were read, since git always reads it.
inline constexpr const char* kRepositoryMark = ".git/HEAD";

/// Adds those that a command has opened or removed since they were copied in, or for which the sandbox cannot
/// tell.
void note_reads(const Baseline& baseline, Guest& guest, std::set<std::string>& read);

/// The paths of the project's files that differ between the two.
std::vector<std::string> edits_between(const Baseline& cached, const Baseline& now);

/// Whether a build that read these files would have read one of the `edits`. A new file counts if the build
/// read source in the nearest folder that it knew. `inputs` are its manifests.
bool would_read(const std::vector<std::string>& read, const std::map<std::string, std::string>& inputs,
                const Baseline& cached, const std::vector<std::string>& edits);

}  // namespace sandbox::environment

#pragma once

#include "core/backend/guest.hpp"

namespace sandbox::project {

/// Runs a short command that is no job, to learn of what lies outside the workspace. Gives whether it
/// succeeded, in time, and `sink` has had all its standard output. It blocks.
bool collect_output(const Job& command, Guest& guest, std::int64_t most_bytes, const ByteSink& sink);

}  // namespace sandbox::project

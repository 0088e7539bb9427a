#pragma once

#include <optional>

#include "core/model/contents.hpp"
#include "core/model/files.hpp"

namespace sandbox::project {

/// Writes the `literal` hunk of a git binary patch, in flat memory. libgit2 can only do it with both files,
/// and the result, in memory.
void write_binary_literal(const std::optional<FileVersion>& version, const Contents& contents,
                          const ByteSink& sink);

}  // namespace sandbox::project

#pragma once

#include "core/model/contents.hpp"

namespace sandbox::project {

/// Writes `size` bytes as the `literal` hunk of a git binary patch, in flat memory. libgit2 can only do it
/// with both files, and the result, in memory.
void write_binary_literal(std::int64_t size, const ByteSource& source, const ByteSink& sink);

}  // namespace sandbox::project

#pragma once

#include <cstdint>

namespace sandbox {

/// Call it before any thread starts. The allocator would keep a heap for each, and trims only the first well.
void use_one_heap();

/// Left to adapt, the allocator would keep the largest blocks that it has seen.
void return_large_blocks();

/// What the process holds in memory, other than files. 0 if the system does not tell.
std::int64_t resident_bytes();

/// Gives the heap's unused pages back to the system.
void trim_heap();

}  // namespace sandbox

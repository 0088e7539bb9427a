#include "core/os/memory.hpp"

// Only glibc's allocator takes this advice. Others give memory back of their own accord.
namespace sandbox {

void use_one_heap() {}

void return_large_blocks() {}

std::int64_t resident_bytes() { return 0; }

void trim_heap() {}

}  // namespace sandbox

#include "core/os/memory.hpp"

#include <fstream>

#include <malloc.h>
#include <unistd.h>

namespace sandbox {

void use_one_heap() { ::mallopt(M_ARENA_MAX, 1); }

void return_large_blocks() { ::mallopt(M_MMAP_THRESHOLD, 1 << 20); }

std::int64_t resident_bytes() {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::int64_t of_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
  return (resident - of_files) * ::sysconf(_SC_PAGESIZE);
}

void trim_heap() { ::malloc_trim(0); }

}  // namespace sandbox

#include <sys/stat.h>

#include "core/os/process.hpp"

namespace sandbox::os {
namespace {

/// Read before any thread starts, since the only way to read it is to set it.
const mode_t umask_at_start = []() noexcept {
  const mode_t mask = ::umask(077);
  ::umask(mask);
  return mask;
}();

}  // namespace

std::uint32_t read_umask() { return umask_at_start; }

}  // namespace sandbox::os

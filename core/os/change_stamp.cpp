#include "core/os/change_stamp.hpp"

#include <chrono>

#include <fcntl.h>
#include <sys/stat.h>

#include "core/os/files.hpp"

namespace sandbox::os {

std::uint64_t change_stamp(int folder, const std::string& path) {
  using namespace std::chrono;
  struct stat status{};
  if (::fstatat(folder, path.empty() ? "." : path.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return 0;
  const auto time = changed_time(status);
  const auto changed = seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
  const auto tick = time.tv_nsec == 0 ? milliseconds(2000) : milliseconds(20);
  if (abs(system_clock::now().time_since_epoch() - changed) < tick) return 0;
  return static_cast<std::uint64_t>(changed.count()) * 31 + status.st_ino;
}

}  // namespace sandbox::os

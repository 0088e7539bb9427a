#include "store/files/reserve.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "core/base/byte_size.hpp"
#include "core/os/files.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::store {
namespace {

constexpr std::int64_t kReserveBytes = 16 * kMiB;

Descriptor open_reserve(const std::string& state_directory) {
  return Descriptor(::open((state_directory + "/reserve").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
}

std::int64_t bytes_held(const Descriptor& file) {
  struct stat status{};
  return ::fstat(file.get(), &status) == 0 ? std::int64_t{status.st_blocks} * 512 : 0;
}

}  // namespace

void keep_reserve(const std::string& state_directory, std::int64_t at_least) {
  const auto file = open_reserve(state_directory);
  struct statvfs disk{};
  if (!file || ::fstatvfs(file.get(), &disk) != 0) return;
  const auto held = bytes_held(file);
  const auto room = held + static_cast<std::int64_t>(disk.f_bavail * disk.f_frsize);
  const auto wanted = std::min({kReserveBytes, room, std::max(at_least, room / 8)});
  // The file stays empty, so a copy or a backup of the folder does not grow.
  if (wanted > held) os::allocate(file.get(), wanted);
}

BorrowedReserve::BorrowedReserve(std::string state_directory) : state_directory_(std::move(state_directory)) {
  bytes_ = bytes_held(open_reserve(state_directory_));
  ::unlink((state_directory_ + "/reserve").c_str());
}

}  // namespace sandbox::store

#include "guest/system.hpp"

#include <cstring>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <sys/klog.h>

namespace sandbox::guest {

void refuse_with_errno(const std::string& action) {
  const int cause = errno;
  throw Refusal(action + ": " + std::strerror(cause), cause == ENOENT || cause == ENOTDIR
                                                          ? wire::Failure::Kind::missing
                                                          : wire::Failure::Kind::other);
}

std::string read_some(int descriptor, std::size_t limit) {
  static std::string buffer;
  if (buffer.size() < limit) buffer.resize(limit);
  const auto count = ::read(descriptor, buffer.data(), limit);
  if (count < 0 && errno != EAGAIN && errno != EINTR) refuse_with_errno("cannot read");
  return buffer.substr(0, count < 0 ? 0 : static_cast<std::size_t>(count));
}

std::string read_small_file(const std::string& path) {
  constexpr std::size_t kLimit = std::size_t{4} * 1024 * 1024;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::string text;
  std::string block(4096, '\0');
  while (file && text.size() < kLimit) {
    const auto count = ::read(file.get(), block.data(), block.size());
    if (count <= 0) break;
    text.append(block, 0, static_cast<std::size_t>(count));
  }
  return text;
}

void for_each_number_in(const char* folder, const std::function<void(int)>& visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder), ::closedir);
  if (!listing) return;
  std::vector<int> numbers;
  while (const auto* entry = ::readdir(listing.get())) {
    if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9') numbers.push_back(std::atoi(entry->d_name));
  }
  for (const int number : numbers) visit(number);
}

bool is_gvisor() {
  // Its log names it. Linux would not show its own to a sandbox.
  constexpr int kReadAll = 3;
  std::string log(4096, 0);
  return ::klogctl(kReadAll, log.data(), static_cast<int>(log.size())) > 0 &&
         log.find("Starting gVisor") != std::string::npos;
}

std::int64_t nanoseconds(const timespec& time) {
  // Unsigned, since a file may be dated beyond what fits.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U +
                                   static_cast<std::uint64_t>(time.tv_nsec));
}

std::int64_t file_clock_ns() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanoseconds(now);
}

std::int64_t await_file_clock() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  // Bounded, in case the clock is set back meanwhile.
  for (int attempt = 0; attempt < 100 && file_clock_ns() <= nanoseconds(now); ++attempt) ::usleep(500);
  return nanoseconds(now);
}

}  // namespace sandbox::guest

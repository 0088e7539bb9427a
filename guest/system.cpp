#include "guest/system.hpp"

#include <cstdio>
#include <cstring>

#include <dirent.h>
#include <fcntl.h>
#include <sys/klog.h>
#include <sys/utsname.h>
#include <sys/wait.h>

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

bool publish_file(const std::string& path, std::string_view bytes) {
  const auto draft = path + ".draft";
  ::unlink(draft.c_str());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  return file && write_all(file.get(), bytes) && ::rename(draft.c_str(), path.c_str()) == 0;
}

bool write_setting(const std::string& path, std::string_view value) {
  return write_all(Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC)).get(), value);
}

std::vector<std::string> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  std::vector<std::string> names;
  while (const auto* entry = listing ? ::readdir(listing.get()) : nullptr) names.emplace_back(entry->d_name);
  return names;
}

void close_all_after(int last_kept) {
  if (::close_range(static_cast<unsigned>(last_kept) + 1, ~0U, 0) == 0) return;
  for (const auto& name : names_in("/proc/self/fd")) {
    if (const int descriptor = std::atoi(name.c_str()); descriptor > last_kept) ::close(descriptor);
  }
}

bool has_children() {
  siginfo_t child{};
  return ::waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::string take_until(char separator, std::string& rest) {
  auto taken = rest.substr(0, rest.find(separator));
  rest.erase(0, taken.size() + 1);
  return taken;
}

bool kernel_is_at_least(int major, int minor) {
  utsname system{};
  std::pair<int, int> version;
  return ::uname(&system) == 0 &&
         std::sscanf(system.release, "%d.%d", &version.first, &version.second) == 2 &&
         version >= std::pair(major, minor);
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

timespec as_timespec(std::int64_t time_ns) {
  const std::chrono::nanoseconds time(time_ns);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return {.tv_sec = seconds.count(), .tv_nsec = (time - seconds).count()};
}

}  // namespace sandbox::guest

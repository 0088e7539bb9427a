#pragma once

#include <chrono>
#include <ctime>
#include <memory>
#include <string>
#include <vector>

#include <sys/mman.h>
#include <sys/socket.h>

#include "guest/shared/descriptor.hpp"
#include "guest/shared/messages.hpp"

// Small helpers over system calls.
namespace sandbox::guest {

using Clock = std::chrono::steady_clock;
inline constexpr auto kNever = Clock::time_point::max();

/// Fails the request at hand, and leaves the guest running.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& message, wire::Failure::Kind kind = wire::Failure::Kind::other,
                   std::int64_t size = 0, const std::string& path = "")
      : std::runtime_error(message), failure{kind, message, size, path} {}
  wire::Failure failure;
};

/// Throws a `Refusal` that says `action` failed, and why by errno.
[[noreturn]] void refuse_with_errno(const std::string& action);

/// Up to `limit` bytes from one read; empty at the end, or if nothing is ready.
std::string read_some(int descriptor, std::size_t limit);

/// Empty if the file cannot be read. Never waits for a writer.
std::string read_small_file(const std::string& path);

/// Makes a file that all may read appear whole, or not at all.
bool publish_file(const std::string& path, std::string_view bytes);

/// To a file of the kernel's.
bool write_setting(const std::string& path, std::string_view value);

/// With `.` and `..`. Empty if the folder cannot be read.
std::vector<std::string> names_in(const std::string& folder);

void close_all_after(int last_kept);

/// Also those that have ended and are not reaped. Process 1 has one for as long as any descendant lives.
bool has_children();

/// A value in memory that stays shared with the processes that are forked later.
template <class T>
std::shared_ptr<T> share_with_children() {
  void* memory = ::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) refuse_with_errno("cannot start a process");
  return {new (memory) T, [](T* value) { ::munmap(value, sizeof(T)); }};
}

/// Takes the text before the first `separator` off `rest`, and drops the separator.
std::string take_until(char separator, std::string& rest);

bool is_gvisor();
bool kernel_is_at_least(int major, int minor);

std::int64_t nanoseconds(const timespec& time);
timespec as_timespec(std::int64_t time_ns);

}  // namespace sandbox::guest

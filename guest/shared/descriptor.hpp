#pragma once

#include <array>
#include <cerrno>
#include <string_view>
#include <utility>

#include <poll.h>
#include <unistd.h>

namespace sandbox {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    // Callers report errno after cleaning up.
    const int saved = errno;
    if (number_ >= 0) ::close(number_);
    errno = saved;
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// For a stream that a parent has handed down, and may have set not to block.
enum class IfFull { fail, wait };

/// Returns false, with errno set, if not all could be written.
inline bool write_all(int descriptor, std::string_view bytes, IfFull if_full = IfFull::fail) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    pollfd room{.fd = descriptor, .events = POLLOUT};
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN && if_full == IfFull::wait) {
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

/// Passes all that is left to `sink`, in pieces. Returns false, with errno set, if a read fails.
template <class Sink>
bool read_all(int descriptor, const Sink& sink) {
  std::array<char, 65536> block;
  while (true) {
    const auto count = ::read(descriptor, block.data(), block.size());
    if (count > 0) sink(std::string_view(block.data(), static_cast<std::size_t>(count)));
    if (count == 0 || (count < 0 && errno != EINTR)) return count == 0;
  }
}

}  // namespace sandbox

#pragma once

#include <array>
#include <cstring>
#include <functional>

#include <sys/inotify.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {

inline Descriptor new_event_queue() { return Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)); }

/// Gives `take` each event that waits, with the name of its file in the watched folder.
inline void take_queued(const Descriptor& queue,
                        const std::function<void(const inotify_event&, const char*)>& take) {
  std::array<char, 4096> bytes{};
  for (ssize_t size = 0; (size = ::read(queue.get(), bytes.data(), bytes.size())) > 0;) {
    inotify_event event{};
    for (const char* next = bytes.data(); next < bytes.data() + size; next += sizeof event + event.len) {
      std::memcpy(&event, next, sizeof event);
      take(event, event.len > 0 ? next + sizeof event : "");
    }
  }
}

}  // namespace sandbox::guest

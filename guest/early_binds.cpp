#include "guest/early_binds.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

bool enter_own_namespaces() {
  const auto as_itself = [](unsigned id) { return std::to_string(id) + " " + std::to_string(id) + " 1"; };
  const auto user = as_itself(::geteuid());
  const auto group = as_itself(::getegid());
  return ::unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/setgroups", "deny") &&
         write_setting("/proc/self/uid_map", user) && write_setting("/proc/self/gid_map", group);
}

/// With all that is mounted below it. It takes Linux 5.12.
bool make_read_only(const std::string& place) {
  // The kernel's `mount_attr`, which older C libraries lack. Its flags have the values of `mount`'s.
  const std::array<std::uint64_t, 4> attributes{MS_RDONLY | MS_NOSUID | MS_NODEV};
  constexpr unsigned kRecursive = 0x8000;
  return ::syscall(SYS_mount_setattr, AT_FDCWD, place.c_str(), kRecursive, attributes.data(),
                   sizeof attributes) == 0;
}

/// Only a place in a new tmpfs is missing.
bool bind_read_only(const char* source, const std::string& place) {
  if (::access(place.c_str(), F_OK) != 0) {
    for (std::size_t end = 0; end != std::string::npos;)
      ::mkdir(place.substr(0, end = place.find('/', end + 1)).c_str(), 0755);
  }
  return ::mount(source, place.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0 && make_read_only(place);
}

}  // namespace

std::vector<char*> bind_ahead_of(std::span<char* const> bubblewrap) {
  constexpr std::size_t kWordsOfBind = 3;
  const auto is = [&](std::size_t at, std::string_view word) {
    return at < bubblewrap.size() && bubblewrap[at] == word;
  };
  std::size_t root = 0;
  while (root < bubblewrap.size() && !is(root, "--bind") && !is(root, "--dev-bind")) ++root;
  if (!is(root, "--bind") || !is(root + 2, "/") || !enter_own_namespaces()) return {};
  auto next = root + kWordsOfBind;
  std::vector<char*> words(bubblewrap.data(), bubblewrap.data() + next);
  const auto place_at = [&](std::size_t at) { return std::string(bubblewrap[root + 1]) + bubblewrap[at]; };
  for (;; next += is(next, "--ro-bind") ? kWordsOfBind : 2) {
    if (is(next, "--ro-bind")) {
      if (!bind_read_only(bubblewrap[next + 1], place_at(next + 2))) return {};
    } else if (is(next, "--tmpfs")) {
      if (::mount("tmpfs", place_at(next + 1).c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "mode=0755") != 0)
        return {};
    } else if (is(next, "--remount-ro")) {
      if (!make_read_only(place_at(next + 1))) return {};
    } else {
      break;
    }
  }
  std::ranges::copy(bubblewrap.subspan(next), std::back_inserter(words));
  words.push_back(nullptr);
  return words;
}

}  // namespace sandbox::guest

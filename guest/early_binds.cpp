#include "guest/early_binds.hpp"

#include <algorithm>
#include <optional>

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

enum class Reach : unsigned { one_mount = 0, all_below = 0x8000 };

/// It takes Linux 5.12.
bool restrict_mount(const std::string& place, std::uint64_t flags, Reach reach) {
  // The kernel's `mount_attr`, which older C libraries lack. Its flags have the values of `mount`'s.
  const std::array<std::uint64_t, 4> attributes{flags | MS_NOSUID};
  return ::syscall(SYS_mount_setattr, AT_FDCWD, place.c_str(), reach, attributes.data(), sizeof attributes) ==
         0;
}

bool bind_with(std::uint64_t flags, const std::string& source, const std::string& place) {
  return ::mount(source.c_str(), place.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0 &&
         restrict_mount(place, flags, Reach::all_below);
}

/// Only a place in a new tmpfs is missing.
bool bind_read_only(const char* source, const std::string& place) {
  if (::access(place.c_str(), F_OK) != 0) {
    for (std::size_t end = 0; end != std::string::npos;)
      ::mkdir(place.substr(0, end = place.find('/', end + 1)).c_str(), 0755);
  }
  return bind_with(MS_RDONLY | MS_NODEV, source, place);
}

bool mount_tmpfs(const std::string& place, const std::string& more_options = "") {
  return ::mount("tmpfs", place.c_str(), "tmpfs", MS_NOSUID | MS_NODEV,
                 ("mode=0755" + more_options).c_str()) == 0;
}

/// What bubblewrap's `--dev` has.
bool mount_devices(const std::string& place) {
  const auto lend = [&](const std::string& name) {
    return ::mknod((place + name).c_str(), S_IFREG | 0444, 0) == 0 &&
           bind_with(0, "/dev" + name, place + name);
  };
  const auto link = [&](const char* name, const char* target) {
    return ::symlink(target, (place + name).c_str()) == 0;
  };
  const auto terminals = place + "/pts";
  return mount_tmpfs(place) &&
         std::ranges::all_of(std::array{"/null", "/zero", "/full", "/random", "/urandom", "/tty"}, lend) &&
         link("/fd", "/proc/self/fd") && link("/stdin", "/proc/self/fd/0") &&
         link("/stdout", "/proc/self/fd/1") && link("/stderr", "/proc/self/fd/2") &&
         link("/core", "/proc/kcore") && link("/ptmx", "pts/ptmx") &&
         ::mkdir((place + "/shm").c_str(), 0755) == 0 && ::mkdir(terminals.c_str(), 0755) == 0 &&
         ::mount("devpts", terminals.c_str(), "devpts", MS_NOSUID | MS_NOEXEC,
                 "newinstance,ptmxmode=0666,mode=620") == 0;
}

/// Does what the option at the start of `words` says, and gives how many words it has. That is 0 for an
/// option that is left to bubblewrap, and nothing after a failure.
std::optional<std::size_t> mount_one(const std::string& root, std::span<char* const> words) {
  const auto taking = [](std::size_t count, bool worked) {
    return worked ? std::optional(count) : std::nullopt;
  };
  const std::string_view option = words[0];
  if (option == "--ro-bind") return taking(3, bind_read_only(words[1], root + words[2]));
  if (option == "--dev") return taking(2, mount_devices(root + words[1]));
  if (option == "--tmpfs") return taking(2, mount_tmpfs(root + words[1]));
  // A `--tmpfs` follows.
  if (option == "--size") return taking(4, mount_tmpfs(root + words[3], std::string(",size=") + words[1]));
  if (option == "--remount-ro")
    return taking(2, restrict_mount(root + words[1], MS_RDONLY, Reach::one_mount));
  return 0;
}

}  // namespace

std::vector<char*> bind_ahead_of(std::span<char* const> bubblewrap) {
  const auto first_bind = std::ranges::find_if(
      bubblewrap, [](std::string_view word) { return word == "--bind" || word == "--dev-bind"; });
  std::span rest(first_bind, bubblewrap.end());
  if (rest.size() < 3 || std::string_view(rest[0]) != "--bind" || std::string_view(rest[2]) != "/") return {};
  const std::string root = rest[1];
  if (!enter_own_namespaces() || !bind_with(MS_NODEV, root, root)) return {};
  // Each mount has its flags by then, and `--bind` would shut the devices too.
  static std::string with_devices = "--dev-bind";
  std::vector<char*> words(bubblewrap.begin(), first_bind);
  words.insert(words.end(), {with_devices.data(), rest[1], rest[2]});
  for (std::optional<std::size_t> taken = 3; taken != 0; taken = mount_one(root, rest)) {
    if (!taken) return {};
    rest = rest.subspan(*taken);
  }
  words.insert(words.end(), rest.begin(), rest.end());
  words.push_back(nullptr);
  return words;
}

}  // namespace sandbox::guest

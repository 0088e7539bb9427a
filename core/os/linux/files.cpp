#include "core/os/files.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>

#include <linux/limits.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include "core/base/text.hpp"

namespace sandbox::os {
namespace {

/// There a lease is also refused when the server has not delegated the file.
bool is_on_network(int file) {
  // Older headers lack the last two.
  constexpr std::array<std::uint32_t, 3> kNfsAndSmb{0x6969, 0xFF534D42, 0xFE534D42};
  struct statfs system{};
  return ::fstatfs(file, &system) == 0 &&
         std::ranges::count(kNfsAndSmb, static_cast<std::uint32_t>(system.f_type)) > 0;
}

}  // namespace

Descriptor open_beneath(int folder, const std::string& path, int flags) {
  const open_how how{.flags = static_cast<unsigned>(flags), .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  return Descriptor(static_cast<int>(::syscall(SYS_openat2, folder, path.c_str(), &how, sizeof how)));
}

bool has_writer(int file) {
  // A writer that comes during the lease raises a signal, and the usual one is fatal.
  if (::fcntl(file, F_SETSIG, SIGURG) != 0) return false;
  if (::fcntl(file, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN && !is_on_network(file);
  ::fcntl(file, F_SETLEASE, F_UNLCK);
  return false;
}

bool dates_mapped_writes(int file) {
  struct statfs system{};
  return ::fstatfs(file, &system) == 0 && system.f_type != TMPFS_MAGIC;
}

void copy_attributes(int from, int to) {
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(
      static_cast<std::size_t>(std::max<ssize_t>(::flistxattr(from, names.data(), names.size()), 0)));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const auto name : split(names, '\0')) {
    if (name.empty() || name == "security.capability") continue;
    const std::string key(name);
    const auto size = ::fgetxattr(from, key.c_str(), value.data(), value.size());
    if (size >= 0) ::fsetxattr(to, key.c_str(), value.data(), static_cast<std::size_t>(size), 0);
  }
}

int rename_exclusively(int from_folder, const char* from, int to_folder, const char* to) {
  return ::renameat2(from_folder, from, to_folder, to, RENAME_NOREPLACE);
}

bool empty_disk_cache(int /*file*/) { return true; }

void begin_flush(int file) { ::sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE); }

bool flush_file_system_of(int file) { return ::syncfs(file) == 0; }

void allocate(int file, std::int64_t bytes) { ::fallocate(file, FALLOC_FL_KEEP_SIZE, 0, bytes); }

Descriptor make_unnamed_file() { return Descriptor(::memfd_create("unnamed", MFD_CLOEXEC)); }

}  // namespace sandbox::os

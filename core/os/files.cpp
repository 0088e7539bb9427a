#include "core/os/files.hpp"

#include <algorithm>
#include <cstdio>

#include <linux/limits.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "core/base/text.hpp"

namespace sandbox::os {

timespec modified_time(const struct stat& status) { return status.st_mtim; }

Descriptor open_beneath(int folder, const std::string& path, int flags) {
  const open_how how{.flags = static_cast<unsigned>(flags), .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  return Descriptor(static_cast<int>(::syscall(SYS_openat2, folder, path.c_str(), &how, sizeof how)));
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

int rename_unless_taken(int from_folder, const char* from, int to_folder, const char* to, SharedName shared) {
  const int result = ::renameat2(from_folder, from, to_folder, to, RENAME_NOREPLACE);
  if (result == 0 || (errno != EINVAL && errno != ENOSYS)) return result;
  // Network and shared-folder file systems lack that flag. A link replaces nothing either.
  if (shared == SharedName::to && ::linkat(from_folder, from, to_folder, to, 0) == 0)
    return ::unlinkat(from_folder, from, 0);
  if (::faccessat(to_folder, to, F_OK, AT_SYMLINK_NOFOLLOW) == 0) errno = EEXIST;
  return errno == ENOENT ? ::renameat(from_folder, from, to_folder, to) : -1;
}

void begin_flush(int file) { ::sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE); }

bool flush_file_system_of(int file) { return ::syncfs(file) == 0; }

void allocate(int file, std::int64_t bytes) { ::fallocate(file, FALLOC_FL_KEEP_SIZE, 0, bytes); }

Descriptor make_bounded_file(std::int64_t bytes) {
  Descriptor file(::memfd_create("bounded", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ::ftruncate(file.get(), bytes) != 0) return {};
  ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW);
  return file;
}

bool lock_byte(int file, IfTaken if_taken, std::int64_t offset, short type) {
  struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
  return ::fcntl(file, if_taken == IfTaken::wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0;
}

bool is_byte_locked(int file, std::int64_t offset) {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
  return ::fcntl(file, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

}  // namespace sandbox::os

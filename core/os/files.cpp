#include "core/os/files.hpp"

#include <cstdio>

#include <strings.h>

#include "core/base/paths.hpp"
#include "core/os/spellings.hpp"

namespace sandbox::os {
namespace {

/// Each system has the fields in its own order.
struct flock one_byte(std::int64_t offset, short type) {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = offset;
  range.l_len = 1;
  return range;
}

}  // namespace

#ifdef __APPLE__
timespec modified_time(const struct stat& status) { return status.st_mtimespec; }
timespec changed_time(const struct stat& status) { return status.st_ctimespec; }
#else
timespec modified_time(const struct stat& status) { return status.st_mtim; }
timespec changed_time(const struct stat& status) { return status.st_ctim; }
#endif

bool is_within_on_disk(const std::string& path, const std::string& folder) {
  if (is_within(path, folder)) return true;
  if (::strncasecmp(path.c_str(), folder.c_str(), folder.size()) != 0) return false;
  const auto start = path.substr(0, folder.size());
  if (!is_within(path, start)) return false;
  // Not by inode, since some drivers give each spelling its own.
  const bool exists = ::access(start.c_str(), F_OK) == 0;
  if (exists != (::access(folder.c_str(), F_OK) == 0)) return false;
  Spellings spellings("/");
  return !exists || spellings.differs(start.substr(1)) || spellings.differs(folder.substr(1));
}

bool flush(int file) { return ::fsync(file) == 0 && empty_disk_cache(file); }

int rename_unless_taken(int from_folder, const char* from, int to_folder, const char* to, SharedName shared) {
  const int result = rename_exclusively(from_folder, from, to_folder, to);
  if (result == 0 || (errno != EINVAL && errno != ENOSYS && errno != ENOTSUP)) return result;
  // Network and shared-folder file systems lack that call. A link replaces nothing either.
  if (shared == SharedName::to && ::linkat(from_folder, from, to_folder, to, 0) == 0)
    return ::unlinkat(from_folder, from, 0);
  if (::faccessat(to_folder, to, F_OK, AT_SYMLINK_NOFOLLOW) == 0) errno = EEXIST;
  return errno == ENOENT ? ::renameat(from_folder, from, to_folder, to) : -1;
}

bool lock_byte(int file, IfTaken if_taken, std::int64_t offset, short type) {
  auto range = one_byte(offset, type);
  return ::fcntl(file, if_taken == IfTaken::wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0;
}

bool is_byte_locked(int file, std::int64_t offset) {
  auto range = one_byte(offset, F_WRLCK);
  return ::fcntl(file, F_OFD_GETLK, &range) != 0 || range.l_type != F_UNLCK;
}

}  // namespace sandbox::os

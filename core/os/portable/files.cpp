#include "core/os/files.hpp"

#include <cstdio>

#ifdef __APPLE__
#include <copyfile.h>
#endif

namespace sandbox::os {

Descriptor open_beneath(int /*folder*/, const std::string& /*path*/, int /*flags*/) {
  errno = ENOSYS;
  return {};
}

bool has_writer(int /*file*/) { return false; }

bool dates_mapped_writes(int /*file*/) { return true; }

void begin_flush(int /*file*/) {}

Descriptor make_unnamed_file() {
  std::FILE* stream = std::tmpfile();
  if (stream == nullptr) return {};
  Descriptor file(::fcntl(::fileno(stream), F_DUPFD_CLOEXEC, 0));
  std::fclose(stream);
  return file;
}

#ifdef __APPLE__

void copy_attributes(int from, int to) { ::fcopyfile(from, to, nullptr, COPYFILE_ACL | COPYFILE_XATTR); }

int rename_exclusively(int from_folder, const char* from, int to_folder, const char* to) {
  return ::renameatx_np(from_folder, from, to_folder, to, RENAME_EXCL);
}

bool empty_disk_cache(int file) {
  // Network file systems refuse it, each in its own way, and have no such cache here.
  return ::fcntl(file, F_FULLFSYNC) == 0 || errno != EIO;
}

bool flush_file_system_of(int file) {
  return ::fsync_volume_np(file, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT) == 0;
}

void allocate(int file, std::int64_t bytes) {
  struct stat status{};
  if (::fstat(file, &status) != 0) return;
  fstore_t more{.fst_flags = F_ALLOCATEALL | F_ALLOCATEPERSIST,
                .fst_posmode = F_PEOFPOSMODE,
                .fst_length = bytes - status.st_blocks * 512};
  if (more.fst_length > 0) ::fcntl(file, F_PREALLOCATE, &more);
}

#else

/// POSIX has no such attributes.
void copy_attributes(int /*from*/, int /*to*/) {}

int rename_exclusively(int /*from_folder*/, const char* /*from*/, int /*to_folder*/, const char* /*to*/) {
  errno = ENOSYS;
  return -1;
}

bool empty_disk_cache(int /*file*/) { return true; }

bool flush_file_system_of(int /*file*/) {
  ::sync();
  return true;
}

void allocate(int file, std::int64_t bytes) { ::posix_fallocate(file, 0, bytes); }

#endif

}  // namespace sandbox::os

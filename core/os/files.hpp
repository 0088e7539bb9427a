#pragma once

#include <cstdint>
#include <string>

#include <fcntl.h>
#include <sys/stat.h>

#include "guest/shared/descriptor.hpp"

// The calls on files that differ between systems. Those that can fail set errno.
namespace sandbox::os {

timespec modified_time(const struct stat& status);
timespec changed_time(const struct stat& status);

/// As `is_within`, but letter case counts only where the disk tells the two spellings apart.
bool is_within_on_disk(const std::string& path, const std::string& folder);

/// In one call, and through no link. Old kernels and some containers lack that call.
Descriptor open_beneath(int folder, const std::string& path, int flags);

/// Whether any process has the file open or mapped for writing. False if that cannot be told. `file` is open
/// for reading alone.
bool has_writer(int file);

/// Whether the first write to a mapped page is sure to renew the file's times. On tmpfs it is not.
bool dates_mapped_writes(int file);

/// Access lists, labels and tags, as far as they can be set. Capabilities were given to other bytes.
void copy_attributes(int from, int to);

/// Fails with EEXIST if the name is taken. Not every system and file system has this call.
int rename_exclusively(int from_folder, const char* from, int to_folder, const char* to);

/// Which of a rename's two names other programs may write to.
enum class SharedName { from, to };

/// Where the file system cannot do that in one step, a file that moves to a shared name has both for a
/// moment.
int rename_unless_taken(int from_folder, const char* from, int to_folder, const char* to, SharedName shared);

/// Has a file or a folder survive a power cut.
bool flush(int file);
/// Starts the writing that a flush will wait for.
void begin_flush(int file);
/// On macOS, `fsync` leaves the bytes in the disk's own cache. One of these serves any number of them.
bool empty_disk_cache(int file);
bool flush_file_system_of(int file);

/// Takes room on the disk. Where it can, it leaves the file's size alone.
void allocate(int file, std::int64_t bytes);

Descriptor make_unnamed_file();

enum class IfTaken { fail, wait };
/// The lock belongs to the open file and not to the process, so two holders in one process exclude each other
/// too.
bool lock_byte(int file, IfTaken if_taken, std::int64_t offset, short type = F_WRLCK);
/// True also if that cannot be told.
bool is_byte_locked(int file, std::int64_t offset);

}  // namespace sandbox::os

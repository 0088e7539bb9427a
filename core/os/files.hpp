#pragma once

#include <cstdint>
#include <string>

#include <fcntl.h>
#include <sys/stat.h>

#include "guest/shared/descriptor.hpp"

// The calls on files that differ between systems. Those that can fail set errno.
namespace sandbox::os {

timespec modified_time(const struct stat& status);

/// In one call, and through no link. Old kernels and some containers lack that call.
Descriptor open_beneath(int folder, const std::string& path, int flags);

/// Access lists, labels and tags, as far as they can be set. Capabilities were given to other bytes.
void copy_attributes(int from, int to);

/// Which of a rename's two names other programs may write to.
enum class SharedName { from, to };

/// Where the file system cannot do that in one step, a file that moves to a shared name has both for a
/// moment.
int rename_unless_taken(int from_folder, const char* from, int to_folder, const char* to, SharedName shared);

/// Starts the writing that a flush will wait for.
void begin_flush(int file);
bool flush_file_system_of(int file);

/// Takes room on the disk, and leaves the file's size alone.
void allocate(int file, std::int64_t bytes);

/// A file with no name that cannot grow past this size.
Descriptor make_bounded_file(std::int64_t bytes);

enum class IfTaken { fail, wait };
/// The lock belongs to the open file and not to the process, so two holders in one process exclude each other
/// too.
bool lock_byte(int file, IfTaken if_taken, std::int64_t offset, short type = F_WRLCK);
/// True also if that cannot be told.
bool is_byte_locked(int file, std::int64_t offset);

}  // namespace sandbox::os

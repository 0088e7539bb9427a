#pragma once

#include <string>

#include <sys/stat.h>

// New files reach the disk in batches, since a flush for each would make a large import take minutes.
namespace sandbox::store {

/// Adds a file to this thread's batch.
void note_new_content(std::string path);

/// Has this thread's batch survive a power cut, and then seals its files. Throws STORAGE_ERROR.
void flush_new_contents();

/// Whether the file was flushed, and has been neither written to nor found damaged since.
bool is_sealed(const struct stat& status);
void break_seal(const std::string& path);

/// For a file or a folder. Returns false with errno set.
bool flush_path(const std::string& path);

}  // namespace sandbox::store

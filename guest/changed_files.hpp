#pragma once

// Stands in for the commit of a container. The archive is a row of `wire::Owned` records, each behind its
// length, and ends with a length of 0.
namespace sandbox::guest {

/// Prints all that was written since the container started. Other processes are stopped meanwhile.
void pack_changed_files();

/// Reads such an archive.
void unpack_changed_files();

}  // namespace sandbox::guest

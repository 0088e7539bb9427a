#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <sys/stat.h>

// What `/proc` tells of the sandbox's processes.
namespace sandbox::guest {

/// The TCP ports that these listen on, or that any process in the sandbox's network does.
std::vector<std::uint16_t> listening_ports(const std::optional<std::set<pid_t>>& processes);

/// Of those whose parent is not among them.
std::vector<std::string> command_lines(const std::set<pid_t>& processes);

/// Only the first write to a mapped page renews a file's times.
struct MappedFiles {
  std::set<ino_t> inodes;
  /// A program that has dropped root hides its mappings, so it may have any file that changed since its
  /// start.
  std::int64_t hidden_since_ns = INT64_MAX;

  bool may_have(const struct stat& file) const;
};

MappedFiles files_mapped_for_writing();

/// Whether a process that handles no signal was sent a fatal one. That shows until it is gone.
bool has_pending_end(pid_t pid);

}  // namespace sandbox::guest

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <sys/types.h>

// What `/proc` tells of the sandbox's processes.
namespace sandbox::guest {

/// The TCP ports that these listen on, or that any process in the sandbox's network does.
std::vector<std::uint16_t> listening_ports(const std::optional<std::set<pid_t>>& processes);

/// Of those whose parent is not among them.
std::vector<std::string> command_lines(const std::set<pid_t>& processes);

/// By their inodes.
std::set<ino_t> files_mapped_for_writing();

/// Whether a process that handles no signal was sent a fatal one. That shows until it is gone.
bool has_pending_end(pid_t pid);

}  // namespace sandbox::guest

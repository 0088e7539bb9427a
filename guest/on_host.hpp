#pragma once

// What process 1 does for itself in a sandbox with no daemon, where no engine has done it.
namespace sandbox::guest {

/// Filters the system calls, and shuts the commands out of the guest, whose user is theirs too.
void confine_on_host(long most_tasks);
bool is_on_host();

/// In a command's own process.
void confine_command_on_host();

}  // namespace sandbox::guest

#pragma once

#include <optional>
#include <string>

// How a shell that has started already gets its script: as one line, through a pipe.
namespace sandbox::guest {

inline constexpr int kLateScriptDescriptor = 3;

/// Whether such a shell runs it as `bash -c` would, but for the wording of bash's own complaints.
bool can_come_late(std::string_view script);

/// A script for `bash -c` that waits for the real one, and runs it. Nothing if one of this process's
/// variables has bash do at its start what should wait for the command.
std::optional<std::string> script_that_waits();

/// For any other shell, which starts only then. Ends the process if the pipe closes first.
std::string await_late_script();

}  // namespace sandbox::guest

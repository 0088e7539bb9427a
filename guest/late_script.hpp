#pragma once

#include <optional>
#include <string>

// How a shell that has started already gets its script: through a pipe.
namespace sandbox::guest {

inline constexpr int kLateScriptDescriptor = 3;

/// What to write to the pipe: a line for a bash that waits, and one for any other shell. Nothing unless the
/// script is so plain that its outcome is sure to be that of `bash -c`.
std::optional<std::string> as_late_script(const std::string& script);

/// A script for `bash -c` that waits for the real one, and runs it. Nothing if one of this process's
/// variables has bash do at its start what should wait for the command.
std::optional<std::string> script_that_waits();

/// For any other shell, which starts only then. Ends the process if the pipe closes first.
std::string await_late_script();

}  // namespace sandbox::guest

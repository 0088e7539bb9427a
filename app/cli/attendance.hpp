#pragma once

#include "app/cli/client.hpp"

// What `shell` and `run` share: a command in a sandbox, joined to this program's own streams.
namespace sandbox::app::cli {

// As docker and timeout(1) have them.
inline constexpr int kTimedOut = 124;
inline constexpr int kOwnFailure = 125;

/// One word that a shell would split or expand is shell text. Any others are a program and its arguments.
JobWish wish_for(const std::vector<std::string>& words);

struct Attendance {
  enum class Input {
    none,
    piped,
    /// The command gets a terminal, of the same size as the one on standard input and output.
    terminal,
  };
  Input input = Input::none;
  /// Where the command's standard output goes.
  int output = STDOUT_FILENO;
  std::optional<std::chrono::seconds> timeout;
};

struct Ending {
  enum class Cause { exit, timeout, signal, reader_gone, disconnection };
  Cause cause = Cause::exit;
  /// A shell's.
  int code = 0;
  /// Of a disconnection.
  std::string reason;
  /// With a few kilobytes of its output, for a hint.
  Job job;
};

/// Returns once the command has ended and its output is written, or soon after `Interrupts` notes a signal.
/// The command is no job of the experiment's: it takes no lock and no slot, and is not stored.
Ending attend(Client& client, const Experiment& experiment, const Job& job, const Attendance& attendance);

}  // namespace sandbox::app::cli

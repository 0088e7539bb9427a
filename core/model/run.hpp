#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/job.hpp"

// A run is a list of commands in the sandbox that an identifier names. Each command runs as a job.
namespace sandbox {

inline constexpr const char* kArtifactsPath = "/artifacts";

/// For a command that the server or the sandbox let down.
inline constexpr int kNoExitCode = -1;

enum class RunState { queued, running, completed, failed };
constexpr auto names_of(RunState /*tag*/) { return std::array{"queued", "running", "completed", "failed"}; }

/// A command is `queued` until it has ended, and for good if it is skipped.
enum class CommandStatus { queued, completed, failed, timed_out };
constexpr auto names_of(CommandStatus /*tag*/) {
  return std::array{"queued", "completed", "failed", "timed_out"};
}

/// The start of a stream.
struct KeptOutput {
  std::string text;
  std::int64_t bytes = 0;
  bool truncated = false;
};

struct RunCommand {
  std::int64_t index = 0;
  /// One of these two is empty.
  std::string shell;
  std::vector<std::string> argv;
  std::string cwd;
  /// Names only: the values go to the sandbox alone.
  std::vector<std::string> environment_keys;

  CommandStatus status = CommandStatus::queued;
  int exit_code = 0;
  std::optional<Timestamp> started_at;
  std::optional<Timestamp> ended_at;
  KeptOutput out;
  KeptOutput err;
  std::optional<std::string> job_id;
  std::optional<std::string> hint;
};

struct RunArtifact {
  /// Relative to the run's folder on the host.
  std::string path;
  std::int64_t size = 0;
  std::string sha256;
  /// As in `FileInfo`.
  std::int64_t stamp = 0;
};

struct Run {
  std::string id;
  std::string identifier;
  RunState state = RunState::queued;
  Timestamp created_at;
  std::optional<Timestamp> started_at;
  std::optional<Timestamp> ended_at;
  /// Empty until there is a sandbox.
  std::string experiment_id;
  std::string container_id;
  std::string sandbox_name;
  std::vector<RunCommand> commands;
  std::vector<RunArtifact> artifacts;
  /// How many more there are than a message had room for.
  std::int64_t artifacts_not_listed = 0;
  /// Where the artifacts are on the host, once they have been extracted.
  std::optional<std::string> artifacts_folder;
  std::optional<std::string> artifacts_error;
  /// The first failure.
  std::optional<std::string> error;

  bool has_ended() const { return state == RunState::completed || state == RunState::failed; }
};

enum class RunEventKind {
  run_started,
  command_started,
  command_stdout,
  command_stderr,
  command_finished,
  artifacts_extracted,
  run_finished,
  run_failed,
};
constexpr auto names_of(RunEventKind /*tag*/) {
  return std::array{"run_started",      "command_started",     "command_stdout", "command_stderr",
                    "command_finished", "artifacts_extracted", "run_finished",   "run_failed"};
}

struct RunEvent {
  /// From 1, without gaps.
  std::int64_t id = 0;
  RunEventKind kind = RunEventKind::run_started;
  /// The command's index, or the number of artifacts.
  std::int64_t number = 0;
  /// Never ends within a character that the next one completes.
  std::string chunk;
  /// The stream went on after this chunk, and the rest was not kept.
  bool truncated = false;
};

/// The next stretch of a run's events, with the facts that they refer to.
struct RunEvents {
  /// Its commands are only those that start or finish among these events, without their output's text.
  /// It has no artifacts.
  Run run;
  std::vector<RunEvent> events;
  /// No event follows these.
  bool is_over = false;
};

/// Cuts the start of a stream into the chunks that events carry.
class OutputChunker {
 public:
  OutputChunker(RunEventKind kind, std::int64_t command, std::int64_t limit)
      : kind_(kind), command_(command), room_(limit) {}

  std::optional<RunEvent> take(std::string_view bytes);
  /// What was held back for the rest of its character, once the stream has ended.
  std::optional<RunEvent> finish();
  bool is_truncated() const { return is_truncated_; }

 private:
  RunEventKind kind_;
  std::int64_t command_;
  std::int64_t room_;
  std::string held_;
  bool is_truncated_ = false;
};

struct Verdict {
  CommandStatus status = CommandStatus::failed;
  int exit_code = kNoExitCode;
  /// As a run's `error`.
  std::string failure;
  /// It had no result of its own, so the run ends whatever its flags.
  bool is_interruption = false;
};

/// What the end of its job means for the command at this index.
Verdict judge_command(std::size_t index, const Result<Job>& job);

Error run_not_found(const std::string& id);

}  // namespace sandbox

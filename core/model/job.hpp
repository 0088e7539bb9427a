#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/experiment.hpp"
#include "core/model/output.hpp"
#include "core/model/test_summary.hpp"

namespace sandbox {

enum class JobStatus { pending, running, completed, failed, timeout, cancelled };
constexpr auto names_of(JobStatus /*tag*/) {
  return std::array{"PENDING", "RUNNING", "COMPLETED", "FAILED", "TIMEOUT", "CANCELLED"};
}

enum class JobKind { command, setup, test, entrypoint, environment, interactive, keep_running, service };
constexpr auto names_of(JobKind /*tag*/) {
  return std::array{"command",     "setup",       "test",         "entrypoint",
                    "environment", "interactive", "keep_running", "service"};
}

/// What is typed into an interactive job, in this order.
struct JobInput {
  std::string text;
  bool is_end = false;
  /// A name such as `INT`, or empty.
  std::string signal;
  Timestamp at;

  bool empty() const { return text.empty() && !is_end && signal.empty(); }
};

/// The error of a lasting job that ran until its experiment was destroyed.
inline constexpr const char* kEndedWithSandbox = "It ended with its sandbox.";

struct Usage {
  std::int64_t cpu_ms = 0;
  /// Of the largest single process.
  std::int64_t peak_memory_bytes = 0;
};

/// What a command starts with. None of it is stored.
struct Launch {
  /// `NAME=value`, over the sandbox's own.
  std::vector<std::string> environment;
  /// As `ProjectEnvironment::variables`. They go over the image's, and under those that the creation passed.
  std::vector<std::string> project_variables;
  bool is_login_shell = false;
  /// The sandbox's idle limit from now on; zero leaves it as it is.
  std::chrono::milliseconds idle_limit{};
};

/// What an image runs when it is left to itself.
struct Entrypoint {
  std::vector<std::string> argv;
  std::string workdir;
  /// How many of the last words are its command, which a caller may replace.
  std::size_t command_words = 0;
  /// A program and its arguments, or empty.
  std::vector<std::string> health_check;
  /// The TCP ports that it says it listens on.
  std::vector<std::uint16_t> ports;
};

struct Job {
  std::string id;
  std::string experiment_id;
  JobKind kind = JobKind::command;
  /// Shell text. With `argv` it is only how the job is shown.
  std::string command;
  std::vector<std::string> argv;
  /// Relative to the workspace, or for an entrypoint or a command of a run, absolute.
  std::string workdir;
  /// Stored, but not loaded again with the job.
  std::string input;
  /// Empty for the sandbox's own.
  std::string user;
  /// A lasting job has none.
  std::int64_t timeout_seconds = 0;
  /// The test runner that the project's files point to.
  std::optional<std::string> runner;
  /// In whose container it runs; empty for the sandbox.
  std::string service;
  /// No call in its experiment asked for it: it came with the environment, or from the sandbox that was
  /// copied.
  bool is_automatic = false;
  Launch launch;

  JobStatus status = JobStatus::pending;
  std::optional<int> exit_code;
  CapturedOutput out;
  CapturedOutput err;
  bool oom_killed = false;
  std::optional<Usage> usage;
  std::optional<TestSummary> test_summary;
  std::optional<std::string> error;
  std::optional<std::string> hint;
  std::vector<std::string> warnings;

  Timestamp created_at;
  std::optional<Timestamp> started_at;
  std::optional<std::int64_t> duration_ms;
  /// When a test run ended by the sandbox's clock, to tell later edits from earlier ones.
  std::optional<std::int64_t> ended_at_sandbox_ns;

  /// A lasting job has been seen on a port, so its next start is awaited.
  bool has_listened = false;
  /// How much of an interactive job's output its exchanges have given.
  std::int64_t exchanged_bytes = 0;

  /// Tells the caller of one exchange where its part of the output starts. Not stored.
  std::optional<std::int64_t> shown_from;
  /// Those that a lasting job listens on. Not stored.
  std::optional<std::vector<std::uint16_t>> ports;
  /// Tells one caller that its pattern came by, since that output may not have been kept. Not stored.
  bool awaited_was_seen = false;

  const CapturedOutput& output(OutputStream stream) const { return stream == OutputStream::err ? err : out; }
  /// Such a job has no timeout, lock or slot. It outlives servers, and starts again when its sandbox wakes.
  bool is_lasting() const {
    return kind == JobKind::entrypoint || kind == JobKind::keep_running || kind == JobKind::service;
  }
  bool finished() const { return status != JobStatus::pending && status != JobStatus::running; }
};

/// Where an experiment stands once `job`, its last, has ended, and why.
Transition transition_after(const Job& job);

/// The program and its arguments, from a test as images and compose files write it. Empty for none.
std::vector<std::string> health_check_from(std::vector<std::string> test);

/// `argv` as one would type it in a shell.
std::string quote_command(const std::vector<std::string>& argv);

Error job_not_found(const std::string& id);

}  // namespace sandbox

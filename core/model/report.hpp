#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/files.hpp"
#include "core/model/replay.hpp"

namespace sandbox {

/// All that happened in an experiment, in sum.
struct Report {
  Experiment experiment;
  std::int64_t commands_run = 0;
  std::int64_t failed_commands = 0;
  /// Of the newest job that has ended; empty if it was cut short.
  std::optional<int> last_exit_code;
  std::optional<std::int64_t> job_time_ms;
  /// The part of `job_time_ms` that went into failed commands other than tests.
  std::int64_t failed_command_time_ms = 0;
  Usage usage;
  std::optional<TestSummary> test_summary;
  std::optional<int> test_exit_code;
  std::optional<std::string> test_command;
  std::optional<ChangeStats> changes;
  bool edited_since_tests = false;
  /// Whether the host has changes of this experiment that were not undone.
  bool is_applied = false;
  /// And lacks others, as of the last look.
  bool is_partly_applied = false;
  std::int64_t artifacts = 0;
  std::optional<Replay> replay;
  /// What its creation is doing, if this server is at that.
  std::string progress;
  /// About this report, beside the experiment's own.
  std::vector<std::string> warnings;
};

}  // namespace sandbox

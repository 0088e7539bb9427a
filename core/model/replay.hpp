#pragma once

#include <algorithm>

#include "core/model/job.hpp"

namespace sandbox {

/// `reset` is how an experiment from a snapshot took in its project's tree.
enum class StepKind { setup, command, interactive, keep_running, test, write, edit, sync, reset };
constexpr auto names_of(StepKind /*tag*/) {
  return std::array{"setup", "command", "interactive", "keep_running", "test",
                    "write", "edit",    "sync",        "reset"};
}

constexpr bool is_job(StepKind kind) { return kind <= StepKind::test; }

/// One thing that was done in an experiment, and how it went when it was done again.
struct ReplayStep {
  std::int64_t index = 0;
  StepKind kind = StepKind::command;
  /// The store's number for the original job or write.
  std::int64_t original = 0;
  std::string summary;
  std::optional<int> original_exit_code;

  std::optional<std::string> job_id;
  std::optional<int> exit_code;
  /// Nothing until it has been repeated.
  std::optional<bool> same;
  /// How it differs, if the exit codes do not show it.
  std::optional<std::string> note;
};

struct Replay {
  /// Of a long one, the first, and then only some that differ.
  std::vector<ReplayStep> steps;
  std::int64_t steps_total = 0;

  std::optional<std::int64_t> first_difference() const {
    const auto found = std::ranges::find(steps, std::optional(false), &ReplayStep::same);
    return found == steps.end() ? std::nullopt : std::optional(found->index);
  }
};

/// Whether something other than itself or its timeout ended the job, or nothing has yet.
bool was_cut_short(const Job& job);

/// Fills in the outcome of `step`, whose job `original` was done `again`.
void compare_jobs(const Job& original, const Job& again, ReplayStep& step);

}  // namespace sandbox

#include "core/model/replay.hpp"

#include <fmt/format.h>

namespace sandbox {
namespace {

std::string ending_of(const Job& job) {
  if (job.exit_code) return fmt::format("exited with {}", *job.exit_code);
  if (job.status == JobStatus::timeout) return "timed out";
  if (job.status == JobStatus::cancelled) return "was cancelled";
  return job.finished() ? "was cut short" : "was still running";
}

std::optional<std::string> difference(const Job& original, const Job& again) {
  const auto before = was_cut_short(original) ? JobStatus::cancelled : original.status;
  if (again.status != before) {
    return fmt::format("It {}, and the original {}.{}", ending_of(again), ending_of(original),
                       again.status == JobStatus::failed ? " " + again.error.value_or("") : "");
  }
  if (!original.exit_code || !original.test_summary || !again.test_summary) return std::nullopt;
  const auto& then = *original.test_summary;
  const auto& now = *again.test_summary;
  if (now.passed != then.passed || now.failed != then.failed) {
    return fmt::format("{} passed and {} failed, against {} and {} in the original.", now.passed.value_or(0),
                       now.failed.value_or(0), then.passed.value_or(0), then.failed.value_or(0));
  }
  // A long list is cut, and a parallel run cuts it elsewhere.
  const bool lists_all = now.failed == std::ssize(now.failing_tests);
  if (lists_all && !std::ranges::is_permutation(now.failing_tests, then.failing_tests)) {
    return "Other tests failed than in the original.";
  }
  return std::nullopt;
}

}  // namespace

bool was_cut_short(const Job& job) { return !job.exit_code && job.status != JobStatus::timeout; }

void compare_jobs(const Job& original, const Job& again, ReplayStep& step) {
  step.job_id = again.id;
  step.exit_code = again.exit_code;
  step.note = difference(original, again);
  step.same = !step.note && again.exit_code == original.exit_code;
}

}  // namespace sandbox

#include "core/test_report/summarize.hpp"

#include <algorithm>

namespace sandbox::test_report {
namespace {

void merge(Findings& sum, const Findings& found, std::optional<int> exit_code) {
  // When the exit code and the counts both deny a failure, a test only printed what looks like one.
  const bool denied = exit_code == 0 && found.counts.value_or(Counts{}).failed == 0;
  if (!found.counts && (denied || found.failures.total() == 0)) return;
  if (sum.framework.empty()) sum.framework = found.framework;
  if (found.counts) sum.add_counts(*found.counts);
  if (!denied) sum.failures.append(found.failures);
  if (found.no_tests_exit_code) sum.no_tests_exit_code = found.no_tests_exit_code;
  sum.failed_to_load += found.failed_to_load;
  sum.passes_uncounted = sum.passes_uncounted || found.passes_uncounted;
}

TestOutcome judge(const Findings& sum, std::optional<int> exit_code) {
  const auto counts = sum.counts.value_or(Counts{});
  if (sum.failures.tests() > 0 || counts.failed > sum.failed_to_load) return TestOutcome::failed;
  if (!exit_code || counts.failed > 0 || sum.failures.total() > 0) return TestOutcome::error;
  if (exit_code == sum.no_tests_exit_code && counts.passed == 0) return TestOutcome::no_tests;
  if (exit_code != 0) return TestOutcome::error;
  if (!sum.counts) return TestOutcome::unknown;
  return counts.passed > 0 ? TestOutcome::passed : TestOutcome::no_tests;
}

}  // namespace

TestSummary summarize(const std::vector<Findings>& all_findings, std::optional<int> exit_code,
                      const std::optional<std::string>& runner) {
  Findings sum;
  // With `-qq`, pytest says that it found nothing by its exit code alone.
  if (runner == "pytest") sum.no_tests_exit_code = 5;
  for (const auto& found : all_findings) merge(sum, found, exit_code);

  TestSummary summary;
  summary.framework = sum.framework.empty() ? runner : std::string(sum.framework);
  summary.detected = sum.counts.has_value();
  if (sum.counts) summary.failed = sum.counts->failed;
  if (sum.counts && !sum.passes_uncounted) {
    summary.passed = sum.counts->passed;
    summary.skipped = sum.counts->skipped;
    summary.total = sum.counts->passed + sum.counts->failed + sum.counts->skipped;
  }
  summary.outcome = judge(sum, exit_code);
  summary.failures_total = std::max(sum.failures.total(), summary.failed.value_or(0));
  sum.failures.describe(summary);
  return summary;
}

}  // namespace sandbox::test_report

#include "core/test_report/summarize.hpp"

#include <algorithm>

namespace sandbox::test_report {
namespace {

void merge(Findings& sum, Findings found, std::optional<int> exit_code) {
  // When the exit code and the counts both deny a failure, a test only printed what looks like one.
  if (exit_code == 0 && found.counts.value_or(Counts{}).failed == 0) found.failures = {};
  if (!found.is_last_resort) sum.add(found);
}

bool lacks_counts(const Findings& sum) {
  return !sum.counts || sum.passes_uncounted || sum.defers_to_reports;
}

bool lacks_causes(const Findings& sum) {
  return sum.counts.value_or(Counts{}).failed > 0 && !sum.failures.explains_all();
}

/// Reports describe the same tests as the output, so each thing comes from one or the other.
void fill_gaps(Findings& sum, const Findings& reports) {
  // Reports that miss a failure cover only a part of the run.
  const auto failed = std::max(sum.counts.value_or(Counts{}).failed, sum.failures.tests());
  if (!reports.counts || reports.counts->failed < failed) return;
  const bool takes_counts = lacks_counts(sum);
  if ((takes_counts || lacks_causes(sum)) && (reports.failures.has_messages() || sum.failures.tests() == 0)) {
    sum.failures.take_tests_from(reports.failures);
  }
  if (!takes_counts) return;
  if (sum.framework.empty()) sum.framework = reports.framework;
  sum.counts = reports.counts;
  sum.passes_uncounted = false;
  sum.failed_to_load = reports.failed_to_load;
}

void explain_error(Findings& sum, const std::vector<Findings>& all_findings) {
  FailureLog stray;
  for (const auto& found : all_findings) {
    if (found.is_last_resort) stray.append(found.failures);
  }
  if (!sum.failures.has_messages()) sum.failures.take_tests_from(stray);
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

bool leaves_gaps(const std::vector<Findings>& all_findings) {
  Findings sum;
  for (const auto& found : all_findings) merge(sum, found, std::nullopt);
  return lacks_counts(sum) || lacks_causes(sum);
}

TestSummary summarize(const std::vector<Findings>& all_findings, const Findings& reports,
                      std::optional<int> exit_code, const std::optional<std::string>& runner) {
  Findings sum;
  // With `-qq`, pytest says that it found nothing by its exit code alone.
  if (runner == "pytest") sum.no_tests_exit_code = 5;
  for (const auto& found : all_findings) merge(sum, found, exit_code);
  fill_gaps(sum, reports);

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
  // A run that was cut short did not stop at anything that it printed.
  if (summary.outcome == TestOutcome::error && exit_code) explain_error(sum, all_findings);
  summary.failures_total = std::max(sum.failures.total(), summary.failed.value_or(0));
  sum.failures.describe(summary);
  return summary;
}

}  // namespace sandbox::test_report

#include "project/results/test_report/summarize.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "project/results/test_report/test_programs.hpp"

namespace sandbox::test_report {
namespace {

void merge(Findings& sum, Findings found, std::optional<int> exit_code) {
  // When the exit code and the counts both deny a failure, a test only printed what looks like one.
  if (exit_code == 0 && found.counts.value_or(Counts{}).failed == 0 && !found.is_framed) found.failures = {};
  if (exit_code == 0 && found.counts && found.counts->failed == 0 && !found.is_midway)
    found.failures.take_tests_from({});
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

/// Why a job that ended by itself did not run all its tests.
std::optional<std::string> why_incomplete(const Findings& sum, const Evidence& evidence,
                                          bool reports_counted) {
  if (sum.stopped_early) return sum.stopped_early;
  if (sum.is_midway)
    return "The runner ended before it had finished, as when a test crashes it or calls exit.";
  if (sum.failures.errors() > 0) {
    return "Not every test ran: a file did not load or compile, a set-up failed, or the runner crashed.";
  }
  if (const auto& runner = evidence.genuine.silent_runner; !runner.empty() && !reports_counted) {
    // With nothing counted, there is no part that could pass for the whole.
    if (!sum.counts && evidence.exit_code != 0) return std::nullopt;
    return fmt::format("{} gave no summary: it did not start, it ended early, or its output was hidden.",
                       runner);
  }
  if (evidence.command.bails && sum.counts.value_or(Counts{}).failed > 0) {
    return "The command has the runner stop at a failure, so later tests may not have run.";
  }
  if (reports_counted || !sum.counts) return std::nullopt;
  return find_early_exit(evidence.test_programs, evidence.genuine.findings, evidence.command);
}

void describe_cut(const Findings& sum, const Evidence& evidence, TestSummary& summary) {
  summary.runner_did_not_exit = sum.counts && !sum.is_midway && evidence.genuine.silent_runner.empty();
  const bool heard_all = summary.runner_did_not_exit && evidence.command.names_all_runners();
  summary.incomplete = !heard_all || why_incomplete(sum, evidence, false);
  if (evidence.genuine.is_idle) {
    summary.runner_did_not_exit = true;
    summary.reason =
        "A file's tests had ended, but it did not exit, so there is no summary. Close the server or timer "
        "that they left open, or add --test-force-exit.";
  } else if (!summary.runner_did_not_exit) {
    summary.reason = "The run was stopped before its end, so these are only the results so far.";
  } else {
    summary.reason = fmt::format(
        "The runner gave its summary, but did not exit. A test may have left a thread, a server or a timer "
        "running{}.",
        heard_all ? "" : ", or the command has a later step that did not end");
  }
}

/// Takes `passed` away from a run that cannot vouch for it.
void doubt_pass(const Findings& sum, const Evidence& evidence, TestSummary& summary) {
  if (const auto& runner = evidence.genuine.failed_runner; !runner.empty() && !summary.incomplete) {
    summary.outcome = TestOutcome::error;
    summary.reason =
        fmt::format("{} ended with a failure of its own, though the command exited with 0.", runner);
    return;
  }
  const auto& incidents = evidence.incidents;
  // A runner with no hook may have tests that start a script, and expect it to crash.
  if (!summary.reason && evidence.has_hooked_run && !incidents.crashed_script.empty()) {
    summary.incomplete = true;
    summary.reason = fmt::format("{} ended with an uncaught exception, though the command exited with 0.",
                                 incidents.crashed_script);
  }
  for (const auto& found : evidence.genuine.findings) {
    // A command that names all its runners would have shown the silent one.
    if (!summary.reason && found.is_last_resort && evidence.command.is_opaque)
      summary.reason = found.stopped_early;
  }
  if (!summary.reason && evidence.command.hides_exit_code) {
    summary.reason =
        "The command drops the exit code of a step, so a suite that crashed would not show. Run it without "
        "the `|| true`, `;` or pipe that follows that step.";
  }
  const auto is_terse_go = [](const Findings& found) {
    return found.framework == "go" && found.passes_uncounted;
  };
  if (!summary.reason && sum.passes_uncounted &&
      std::ranges::any_of(evidence.genuine.findings, is_terse_go)) {
    summary.reason =
        "Go said `ok` of a package and named none of its tests, which it also does when a TestMain exits "
        "early. Run `go test -v`, and leave its output unfiltered.";
  }
  // A hook's account takes the place of the summaries.
  const auto is_unhooked_ruby = [](const Findings& found) {
    return (found.framework == "rspec" || found.framework == "minitest") && !found.summaries.empty();
  };
  if (!summary.reason && std::ranges::any_of(evidence.genuine.findings, is_unhooked_ruby)) {
    summary.reason =
        "Ruby ran without the hook in RUBYOPT, and its runners print the same summary when a test calls "
        "exit. "
        "Add to RUBYOPT instead of replacing it.";
  }
  if (!summary.reason && !incidents.installed_copy.empty()) {
    summary.reason = fmt::format(
        "Python imported an installed copy of the project's {}, whose source was not found in the workspace. "
        "Install the project with `pip install -e`.",
        incidents.installed_copy);
  }
  if (!summary.reason && incidents.has_installed_copy && evidence.genuine.python_lost_hook) {
    summary.reason =
        "The command replaces PYTHONPATH, so Python may have imported the installed copy of the project. "
        "Install the project with `pip install -e`, or add to PYTHONPATH instead.";
  }
  if (!summary.reason && evidence.lost_report) {
    summary.reason = "The runner's own report could not be read from the sandbox. Run the tests again.";
  }
  if (summary.reason) summary.outcome = TestOutcome::unknown;
}

void copy_counts(const Findings& sum, TestSummary& summary) {
  summary.detected = sum.counts.has_value();
  if (sum.counts) summary.failed = sum.counts->failed;
  // Failures that came after the last summary are in no count.
  if (summary.incomplete && summary.failed.value_or(0) < sum.failures.tests() &&
      (sum.is_midway || !sum.counts)) {
    summary.failed = sum.failures.tests();
  }
  if (!sum.counts || sum.passes_uncounted) return;
  summary.passed = sum.counts->passed;
  summary.skipped = sum.counts->skipped;
  summary.total = sum.counts->passed + *summary.failed + sum.counts->skipped;
}

}  // namespace

bool leaves_gaps(const std::vector<Findings>& all_findings) {
  Findings sum;
  for (const auto& found : all_findings) merge(sum, found, std::nullopt);
  return lacks_counts(sum) || lacks_causes(sum);
}

TestSummary summarize(const Evidence& evidence) {
  const auto& exit_code = evidence.exit_code;
  const auto& all_findings = evidence.genuine.findings;
  Findings sum;
  // With `-qq`, pytest says that it found nothing by its exit code alone.
  if (evidence.runner == "pytest") sum.no_tests_exit_code = 5;
  for (const auto& found : all_findings) merge(sum, found, exit_code);
  const bool output_counted = sum.counts.has_value();
  fill_gaps(sum, evidence.reports);

  TestSummary summary{.framework = sum.empty() ? evidence.runner : std::string(sum.framework),
                      .outcome = judge(sum, exit_code)};
  if (!exit_code) {
    describe_cut(sum, evidence, summary);
  } else if (evidence.command.lacks_script && sum.empty()) {
    summary.outcome = TestOutcome::no_tests;
    summary.reason = "package.json has no test script.";
  } else {
    summary.reason = why_incomplete(sum, evidence, !output_counted && sum.counts);
    summary.incomplete = summary.reason.has_value();
    if (summary.outcome == TestOutcome::no_tests && summary.incomplete)
      summary.outcome = TestOutcome::unknown;
    if (summary.outcome == TestOutcome::passed) doubt_pass(sum, evidence, summary);
    if (summary.outcome == TestOutcome::unknown && !summary.reason) {
      summary.reason = "The command exited with 0, but no test runner's summary was found in its output.";
    }
  }
  copy_counts(sum, summary);
  // A run that was cut short did not stop at anything that it printed.
  if (summary.outcome == TestOutcome::error && exit_code) explain_error(sum, all_findings);
  summary.failures_total = std::max(sum.failures.total(), summary.failed.value_or(0));
  sum.failures.describe(summary);
  return summary;
}

}  // namespace sandbox::test_report

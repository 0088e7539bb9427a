#include "core/ranking.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/format.h>

namespace sandbox {
namespace {

using Field = std::vector<const Candidate*>;
constexpr auto kUnknown = std::numeric_limits<std::int64_t>::max();

TestOutcome outcome_of(const Candidate& candidate) {
  const auto& summary = candidate.report.test_summary;
  return summary ? summary->outcome : TestOutcome::unknown;
}

std::int64_t tests_run(const Candidate& candidate) {
  return candidate.tests_passed().value_or(0) + candidate.tests_failed().value_or(0);
}

/// As with `go test`, which names only the tests that fail.
bool is_uncounted(const Candidate& candidate) {
  const auto outcome = outcome_of(candidate);
  return !candidate.tests_passed() && (outcome == TestOutcome::passed || outcome == TestOutcome::failed);
}

bool ran_fewer_than(std::int64_t most_tests, const Candidate& candidate) {
  return !is_uncounted(candidate) && tests_run(candidate) < most_tests;
}

std::int64_t test_files_altered(const Candidate& candidate) {
  return candidate.report.changes ? candidate.report.changes->test_files_altered : 0;
}

/// A `grep` that finds nothing after the tests says nothing about the fix.
std::optional<int> exit_code_of(const Candidate& candidate) {
  const auto& report = candidate.report;
  return report.test_summary ? report.test_exit_code : report.last_exit_code;
}

std::string name(const Candidate& candidate) {
  return fmt::format("{} ({})", candidate.label, candidate.report.experiment.id);
}

/// Lower scores are better.
struct Criterion {
  const char* advantage;
  std::int64_t (*score)(const Candidate&);
  bool (*ties)(std::int64_t best, std::int64_t other) = [](auto best, auto other) { return best == other; };
};

constexpr std::array kCriteria{
    Criterion{"a better test outcome",
              [](const Candidate& one) -> std::int64_t {
                return outcome_of(one) == TestOutcome::passed   ? 0
                       : outcome_of(one) == TestOutcome::failed ? 1
                                                                : 2;
              }},
    Criterion{"fewer failed tests",
              [](const Candidate& one) { return one.tests_failed().value_or(kUnknown); }},
    Criterion{"a better exit code",
              [](const Candidate& one) -> std::int64_t { return exit_code_of(one) == 0 ? 0 : 1; }},
    Criterion{"fewer files changed",
              [](const Candidate& one) { return one.files_changed().value_or(kUnknown); }},
    Criterion{"fewer lines changed",
              [](const Candidate& one) {
                const auto& changes = one.report.changes;
                return changes ? changes->insertions + changes->deletions : kUnknown;
              }},
    Criterion{"a shorter run time",
              [](const Candidate& one) {
                return one.report.job_time_ms.value_or(0) - one.report.failed_command_time_ms;
              },
              // Under 20%, or under 100 ms, is noise.
              [](std::int64_t best, std::int64_t other) {
                return other - best < std::max<std::int64_t>(other / 5, 100);
              }},
};

std::string evidence(const Candidate& candidate) {
  std::vector<std::string> facts;
  if (is_uncounted(candidate) && candidate.tests_failed()) {
    facts.push_back(counted(*candidate.tests_failed(), "failed test"));
  } else if (candidate.tests_failed()) {
    facts.push_back(
        fmt::format("{} of {} tests pass", candidate.tests_passed().value_or(0), tests_run(candidate)));
  }
  if (const auto exit_code = exit_code_of(candidate)) {
    facts.push_back(fmt::format("exit code {}", *exit_code));
  }
  if (const auto& changes = candidate.report.changes) {
    facts.push_back(fmt::format("{} changed (+{} -{})", counted(changes->files_changed(), "file"),
                                changes->insertions, changes->deletions));
  }
  return facts.empty() ? "no results" : join(facts, ", ");
}

bool has_results(const Candidate& candidate) {
  return candidate.report.test_summary || candidate.report.last_exit_code;
}

std::vector<std::string> notes_on(const std::vector<Candidate>& candidates, std::int64_t most_tests) {
  std::vector<std::string> notes;
  std::set<std::string> commands;
  for (const auto& candidate : candidates) {
    const auto note = [&](const std::string& text) { notes.push_back(name(candidate) + " " + text); };
    if (!has_results(candidate)) {
      note("is not ranked: it has no test run, and no last command that ran to its end.");
    }
    if (candidate.files_changed() == 0) note("has no changes.");
    if (candidate.report.edited_since_tests) {
      note("was edited since its last test run: call run_tests again.");
    }
    if (has_results(candidate) && ran_fewer_than(most_tests, candidate)) {
      note(fmt::format("ran fewer tests than its rivals: {} against {}.", tests_run(candidate), most_tests));
    }
    if (is_uncounted(candidate)) {
      note(fmt::format("has no count of its tests, so skipped ones would not show{}.",
                       candidate.report.test_summary->framework == "go" ? ": run go test with -v" : ""));
    }
    if (const auto altered = test_files_altered(candidate)) {
      note(fmt::format("changed {}: check that no test was weakened.", counted(altered, "test file")));
    }
    if (candidate.report.test_command) commands.insert(*candidate.report.test_command);
    for (const auto& warning : candidate.report.warnings) note("warns: " + warning);
  }
  if (commands.size() > 1)
    notes.emplace_back("They ran different test commands, so the results may not compare.");
  return notes;
}

void recommend(Field field, std::int64_t most_tests, Comparison& comparison) {
  std::string advantage;
  const auto keep = [&](const char* reason, const auto& stays) {
    if (std::erase_if(field, [&](const auto* one) { return !stays(*one); }) > 0) advantage = reason;
  };
  const auto ran_all = [&](const Candidate& one) { return !ran_fewer_than(most_tests, one); };
  // Deleting or skipping the failing tests must not beat fixing them.
  if (std::ranges::any_of(
          field, [&](auto* one) { return ran_all(*one) && outcome_of(*one) == TestOutcome::passed; })) {
    keep("passing the full set of tests", ran_all);
  }
  for (const auto& criterion : kCriteria) {
    auto best = kUnknown;
    for (const auto* one : field) best = std::min(best, criterion.score(*one));
    keep(criterion.advantage,
         [&](const Candidate& one) { return criterion.ties(best, criterion.score(one)); });
  }

  const auto& winner = *field.front();
  if (field.size() == 1) {
    comparison.recommended_id = winner.report.experiment.id;
    comparison.recommendation =
        fmt::format("{} is the best: {}. It wins by {}.", name(winner), evidence(winner), advantage);
    if (!ran_all(winner)) {
      *comparison.recommendation += " But it ran fewer tests than a rival: check that none were removed.";
    }
    if (test_files_altered(winner) > 0 && test_files_altered(winner) == winner.files_changed()) {
      *comparison.recommendation +=
          " But it changed nothing except tests: read its diff before you trust it.";
    }
    if (winner.report.edited_since_tests) {
      *comparison.recommendation += " But it was edited since its last test run.";
    }
    return;
  }
  std::vector<std::string> names;
  for (const auto* one : field) names.push_back(name(*one));
  comparison.recommendation = fmt::format("{} are indistinguishable: {}. Read their diffs to choose.",
                                          join(names, " and "), evidence(winner));
}

}  // namespace

std::optional<std::int64_t> Candidate::tests_passed() const {
  return report.test_summary ? report.test_summary->passed : std::nullopt;
}

std::optional<std::int64_t> Candidate::tests_failed() const {
  return report.test_summary ? report.test_summary->failed : std::nullopt;
}

std::optional<std::int64_t> Candidate::files_changed() const {
  return report.changes ? std::optional(report.changes->files_changed()) : std::nullopt;
}

Comparison compare(std::vector<Candidate> candidates) {
  Comparison comparison{.candidates = std::move(candidates)};
  Field field;
  std::int64_t most_tests = 0;
  for (const auto& candidate : comparison.candidates) {
    if (has_results(candidate)) field.push_back(&candidate);
    most_tests = std::max(most_tests, tests_run(candidate));
  }
  comparison.notes = notes_on(comparison.candidates, most_tests);
  if (field.size() >= 2) {
    recommend(field, most_tests, comparison);
  } else {
    comparison.notes.emplace_back(
        "A recommendation needs results from two experiments: call run_tests in each.");
  }
  return comparison;
}

}  // namespace sandbox

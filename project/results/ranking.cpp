#include "project/results/ranking.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>

#include <fmt/format.h>

namespace sandbox {
namespace {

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

/// It has counts, and ran to its end.
bool is_complete(const Candidate& candidate) {
  const auto& summary = candidate.report.test_summary;
  return summary && !summary->incomplete && (is_uncounted(candidate) || tests_run(candidate) > 0);
}

/// Whether `rival` has more tests only because it wrote some, and not because `one` lost any.
bool added_its_extra_tests(const Candidate& rival, const Candidate& one) {
  if (!is_complete(one) || !one.report.changes || !rival.report.changes) return false;
  const auto& [ours, theirs] = std::tie(*one.report.changes, *rival.report.changes);
  // Rust's tests stand among the code.
  const bool is_rust = one.report.test_summary->framework == "cargo";
  const auto written =
      is_rust ? theirs.insertions - ours.insertions : theirs.test_insertions - ours.test_insertions;
  const bool removed_more =
      is_rust ? ours.deletions > theirs.deletions : ours.test_deletions > theirs.test_deletions;
  const bool skipped_more = one.report.test_summary->skipped > rival.report.test_summary->skipped;
  // One line can add many cases, but only a run of the same command that passed has shown that it left none
  // out.
  constexpr std::int64_t kMostCasesPerLine = 20;
  const bool is_alike = one.report.test_command == rival.report.test_command;
  const bool fits = (is_alike && outcome_of(one) == TestOutcome::passed) ||
                    tests_run(rival) - tests_run(one) <= written * (is_alike ? kMostCasesPerLine : 1);
  return written > 0 && !removed_more && !skipped_more && fits;
}

/// How many tests a rival ran that `one` did not, apart from those that the rival added.
std::int64_t tests_missing(const Candidate& one, const std::vector<Candidate>& all) {
  std::int64_t missing = 0;
  for (const auto& rival : all) {
    if (is_uncounted(one) || added_its_extra_tests(rival, one)) continue;
    missing = std::max(missing, tests_run(rival) - tests_run(one));
  }
  return missing;
}

std::int64_t test_files_altered(const Candidate& candidate) {
  return candidate.report.changes ? candidate.report.changes->test_files_altered : 0;
}

bool changed_only_tests(const Candidate& candidate) {
  return test_files_altered(candidate) > 0 && test_files_altered(candidate) == candidate.files_changed();
}

/// A `grep` that finds nothing after the tests says nothing about the fix.
std::optional<int> exit_code_of(const Candidate& candidate) {
  const auto& report = candidate.report;
  return report.test_summary ? report.test_exit_code : report.last_exit_code;
}

std::string name(const Candidate& candidate) {
  return fmt::format("{} ({})", candidate.label, candidate.report.experiment.id);
}

/// Lower values are better.
struct Score {
  const char* advantage;
  std::int64_t value;
  /// It ties with a better one that is less than this far ahead.
  std::int64_t noise = 1;
};

/// The weightiest first. A test that did not run counts as failed, so that deleting or skipping it never
/// beats fixing it.
std::vector<Score> scores_of(const Candidate& one, std::int64_t missing) {
  const auto& changes = one.report.changes;
  const int missed_over_a_tenth = missing > (tests_run(one) + missing) / 10 ? 1 : 0;
  const bool was_judged = outcome_of(one) == TestOutcome::passed || outcome_of(one) == TestOutcome::failed;
  const int fell_short = outcome_of(one) == TestOutcome::passed && missing == 0 ? 0 : 1;
  const auto time_ms = one.report.job_time_ms.value_or(0) - one.report.failed_command_time_ms;
  return {{"running the full set of tests", is_complete(one) ? missed_over_a_tenth : 2},
          {"a better test outcome", was_judged ? fell_short : 2},
          {"fewer failed tests", one.tests_failed() ? *one.tests_failed() + missing : kUnknown},
          {"running more of the tests", missing},
          {"a better exit code", exit_code_of(one) == 0 ? 0 : 1},
          {"changing the code, and not only its tests", changed_only_tests(one) ? 1 : 0},
          {"leaving the tests' lines as they were", changes && changes->test_deletions > 0 ? 1 : 0},
          {"fewer files changed", one.files_changed().value_or(kUnknown)},
          {"fewer lines changed", changes ? changes->insertions + changes->deletions : kUnknown},
          // Under 20%, or under 100 ms, is noise.
          {"a shorter run time", time_ms, std::max<std::int64_t>(time_ms / 5, 100)}};
}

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

std::vector<std::string> notes_on(const std::vector<Candidate>& candidates) {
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
    if (const auto& summary = candidate.report.test_summary; summary && summary->reason) {
      note((summary->incomplete ? "has an incomplete run. " : "has a result in doubt. ") + *summary->reason);
    }
    if (const auto missing = tests_missing(candidate, candidates); missing > 0 && has_results(candidate)) {
      note(fmt::format("ran fewer tests than its rivals: {} against {}.", tests_run(candidate),
                       tests_run(candidate) + missing));
    }
    if (is_uncounted(candidate)) note("has no count of its tests, so skipped ones would not show.");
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

std::string reservations(const Candidate& winner, std::int64_t missing) {
  const auto& summary = winner.report.test_summary;
  std::string text;
  if (summary && summary->incomplete) text += " But its test run was incomplete.";
  if (missing > 0) text += " But it ran fewer tests than a rival: check that none were removed.";
  if (changed_only_tests(winner)) {
    text += " But it changed nothing except tests: read its diff before you trust it.";
  }
  return text;
}

void recommend(Comparison& comparison) {
  struct Entrant {
    const Candidate* candidate;
    std::vector<Score> scores;
  };
  const auto& all = comparison.candidates;
  std::vector<Entrant> field;
  for (const auto& one : all) {
    if (has_results(one)) field.push_back({&one, scores_of(one, tests_missing(one, all))});
  }
  if (field.size() < 2) {
    comparison.notes.emplace_back(
        "A recommendation needs results from two experiments: call run_tests in each.");
    return;
  }
  std::string advantage;
  for (std::size_t rank = 0; rank < field.front().scores.size(); ++rank) {
    const auto value = [&](const Entrant& one) { return one.scores[rank].value; };
    const auto best = std::ranges::min_element(field, {}, value)->scores[rank];
    const auto loses = [&](const Entrant& one) { return value(one) - best.value >= one.scores[rank].noise; };
    if (std::erase_if(field, loses) > 0) advantage = best.advantage;
  }

  const auto& winner = *field.front().candidate;
  if (field.size() > 1) {
    std::vector<std::string> names;
    names.reserve(field.size());
    for (const auto& one : field) names.push_back(name(*one.candidate));
    comparison.recommendation = fmt::format("{} are indistinguishable: {}. Read their diffs to choose.",
                                            join(names, " and "), evidence(winner));
  } else if (winner.report.edited_since_tests) {
    comparison.recommendation = fmt::format(
        "{} had the best result: {}. But it was edited since its last test run, so call run_tests "
        "there and compare again.",
        name(winner), evidence(winner));
  } else {
    comparison.recommended_id = winner.report.experiment.id;
    comparison.recommendation =
        fmt::format("{} is the best: {}. It wins by {}.{}", name(winner), evidence(winner), advantage,
                    reservations(winner, tests_missing(winner, all)));
  }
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
  comparison.notes = notes_on(comparison.candidates);
  recommend(comparison);
  return comparison;
}

}  // namespace sandbox

#include "project/results/test_report/genuine.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace sandbox::test_report {
namespace {

/// What is known of one parser's runner.
struct Account {
  Findings found;
  OwnReport own;
  std::int64_t times_named = 0;

  bool is_known_to_run() const {
    return times_named > 0 || own.runs + own.scripts > 0 || own.findings.stopped_early;
  }
};

/// A runner's summary is the last thing on its own stream, so the likeliest end up last.
Findings join_streams(const Findings& out, const Findings& err) {
  const bool reports_on_stderr =
      out.framework == "jest" || out.framework == "unittest" || out.framework == "bun";
  auto both = out;
  both.add(err);
  both.summaries.clear();
  for (const bool is_framed : {false, true}) {
    for (const auto* stream : reports_on_stderr ? std::array{&out, &err} : std::array{&err, &out}) {
      std::ranges::copy_if(stream->summaries, std::back_inserter(both.summaries),
                           [&](const Summary& summary) { return summary.is_framed == is_framed; });
    }
  }
  if (both.announced_runs > std::ssize(both.summaries) && !both.has_more_summaries) both.is_midway = true;
  return both;
}

void drop_first_summaries(Findings& found, std::int64_t count) {
  if (count <= 0 || found.has_more_summaries) return;
  found.summaries.erase(found.summaries.begin(), found.summaries.begin() + count);
  found.counts.reset();
  for (const auto& summary : found.summaries) found.add_counts(summary.counts);
  if (found.counts && found.counts->failed == 0) found.failures.take_tests_from({});
}

void drop_lone_summaries(Findings& found) {
  drop_first_summaries(found, std::ranges::count(found.summaries, false, &Summary::is_framed));
}

void keep_summaries_of_runs(Account& account, const TestCommand& command) {
  auto& found = account.found;
  auto runs = std::max(account.own.runs + account.own.scripts, account.times_named);
  // A run with no test files starts no process that could report it.
  runs += std::ranges::count_if(found.summaries,
                                [](const Summary& summary) { return summary.counts.total() == 0; });
  const auto lone = std::ranges::count(found.summaries, false, &Summary::is_framed);
  const auto surplus = std::ssize(found.summaries) - runs;
  const bool runs_are_known = account.own.runs + account.own.scripts > 0 || command.names_all_runners();
  drop_first_summaries(found, runs_are_known ? surplus : std::min<std::int64_t>(surplus, lone));
}

/// Returns false if the runner gave fewer summaries than it had runs.
bool settle(Account& account, const TestCommand& command) {
  auto& [found, own, times_named] = account;
  const bool reports_each_test = own.counting_runs == own.runs;
  // Its hook counts only the runs that print no summary.
  const bool is_counted_apart = found.framework == "node:test" && own.counting_runs > 0;
  if (is_counted_apart && (!reports_each_test || own.scripts > 0)) {
    own.runs -= own.counting_runs;
    times_named -= std::min(times_named, own.counting_runs);
    own.counting_runs = 0;
    const bool has_all = settle(account, command);
    found.add_counts(own.findings.counts.value_or(Counts{}));
    return has_all;
  }
  // A run that lost the hook has only its output.
  const bool hook_saw_all = own.runs >= std::min<std::int64_t>(times_named, std::ssize(found.summaries));
  if (reports_each_test && own.runs > 0 && hook_saw_all) {
    const auto no_tests_exit_code = found.framework == "pytest" ? 5 : found.no_tests_exit_code;
    found = own.findings;
    found.add_counts({});
    found.no_tests_exit_code = no_tests_exit_code;
    found.is_midway = own.unfinished > 0;
    return true;
  }
  // A run that was cut off printed no summary, so a lone line is not that.
  if (own.findings.stopped_early || own.unfinished > 0) drop_lone_summaries(found);
  keep_summaries_of_runs(account, command);
  found.failures.append(found.failures_if_it_ran);
  if (own.findings.stopped_early) found.stop(*own.findings.stopped_early);
  return found.has_more_summaries || std::ssize(found.summaries) >= own.runs || found.no_tests_exit_code;
}

void keep_framed(Findings& found) {
  if (!found.is_framed) found = {.framework = found.framework};
  drop_lone_summaries(found);
}

/// For a job that succeeded, where a real failure would have left a trace in the exit code. Nor does Go, once
/// hooked, hide passes.
bool is_printed_by_hooked_run(const Findings& found, const OwnReports& reports) {
  const bool cannot_have_run = reports.incidents().absent_runners.contains(found.framework) &&
                               !found.is_midway && !found.stopped_early;
  return !reports.by_runner().empty() &&
         (found.counts.value_or(Counts{}).failed > 0 || found.passes_uncounted || cannot_have_run);
}

}  // namespace

GenuineFindings keep_genuine(const std::vector<Findings>& out, const std::vector<Findings>& err,
                             const OwnReports& reports, const TestCommand& command,
                             std::optional<int> exit_code) {
  GenuineFindings genuine;
  std::vector<Account> accounts;
  for (std::size_t index = 0; index < out.size(); ++index) {
    const auto runner = out[index].framework;
    const auto own = reports.by_runner().find(runner);
    accounts.push_back({join_streams(out[index], err[index]),
                        own == reports.by_runner().end() ? OwnReport{} : own->second,
                        std::ranges::count(command.runners, runner)});
    // CTest, Cargo and Go count a runner that their tests start as one test.
    if (command.names_all_runners() && accounts.back().times_named == 0) accounts.back().own = {};
  }
  for (auto& account : accounts) {
    if (account.is_known_to_run() && !settle(account, command))
      genuine.silent_runner = account.found.framework;
    genuine.is_idle = genuine.is_idle || (account.own.idle > 0 && account.own.idle == account.own.unfinished);
    const auto runner = account.found.framework;
    if ((runner == "pytest" || runner == "unittest") && account.own.runs == 0 && account.found.counts) {
      genuine.python_lost_hook = reports.by_runner().empty() || account.is_known_to_run();
    }
    if (account.own.has_failed_run) genuine.failed_runner = account.own.findings.framework;
  }
  const auto has_counts = [&](std::string_view runner) {
    return std::ranges::any_of(
        accounts, [&](const Account& it) { return it.found.framework == runner && it.found.counts; });
  };
  for (const auto& runner : command.required_runners) {
    if (!has_counts(runner)) genuine.silent_runner = runner;
  }
  // Vitest, Mocha and AVA can speak TAP instead.
  const bool spoke_tap = (genuine.silent_runner == "vitest" || genuine.silent_runner == "mocha" ||
                          genuine.silent_runner == "ava") &&
                         has_counts("tap");
  if (spoke_tap) genuine.silent_runner.clear();

  const bool knows_a_run = std::ranges::any_of(accounts, [](const Account& it) {
    return it.found.is_framed || (it.is_known_to_run() && !it.found.empty());
  });
  // Go has a parser for its events and one for its text, and a run speaks to one of them.
  for (auto& account : accounts) {
    const auto has_the_run = [&](const Account& other) {
      return other.found.is_framed && other.found.framework == account.found.framework;
    };
    if (!account.found.is_framed && std::ranges::any_of(accounts, has_the_run)) keep_framed(account.found);
  }
  for (auto& account : accounts) {
    auto& found = account.found;
    if (!account.is_known_to_run() && !found.is_last_resort && !(spoke_tap && found.framework == "tap")) {
      if (command.names_all_runners()) continue;
      if (exit_code == 0 && !command.hides_exit_code && is_printed_by_hooked_run(found, reports)) continue;
      if (knows_a_run) keep_framed(found);
    }
    genuine.findings.push_back(std::move(found));
  }
  return genuine;
}

}  // namespace sandbox::test_report

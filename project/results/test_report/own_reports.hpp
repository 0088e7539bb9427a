#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "project/results/test_report/findings.hpp"
#include "project/results/test_report/line_splitter.hpp"
#include "project/results/test_report/loads.hpp"

namespace sandbox::test_report {

/// What the hooks reported of one runner, over all its runs in a job.
struct OwnReport {
  /// Of the runs that report each test, as those of pytest, Mocha and RSpec do.
  Findings findings;
  std::int64_t runs = 0;
  std::int64_t counting_runs = 0;
  /// Scripts that loaded the runner's library, and so may each have printed a summary.
  std::int64_t scripts = 0;
  /// Processes that reported a start and no end.
  std::int64_t unfinished = 0;
  /// Those of them whose tests had all ended.
  std::int64_t idle = 0;
  bool has_failed_run = false;
};

/// What the hooks reported beside the runs. Each text is empty if there was no such event.
struct Incidents {
  std::string installed_copy;
  bool has_installed_copy = false;
  std::string crashed_script;
  std::set<std::string, std::less<>> absent_runners;
  Loads loads;
};

/// Reads the report that the hooks write apart from the output, so that nothing a test prints is in it.
/// Each line is a JSON object with a `runner` and one of these as its `event`:
///
/// - start, end: of a process. Those with the same `run` are one run. An end has `failed` and `tests_left`.
/// - counting: this run reports each test.
/// - idle, busy: the process has no test left to run, or has one again.
/// - passed, skipped: a test.
/// - failed, broken: a test, or a file or fixture, with `name`, `message`, `file` and `line`.
/// - failed_again: a further subtest of the test that has just failed.
/// - exited: the test file `name` ended its process before its tests were done.
/// - script: a plain script, the process `run`, used the runner. It may have `exited` likewise.
/// - installed_copy: the project's module `name` came from an installed copy.
/// - has_installed_copy: there is one, which Python would import without the hook.
/// - crashed: the script `name`, which no test started, ended with an uncaught exception.
/// - absent: the runner `name` is not installed, or has no manifest, or was not started.
/// - loaded: Node ran the project's file `name`, whose `modified_ns` is given as text.
class OwnReports {
 public:
  OwnReports() = default;
  OwnReports(const OwnReports&) = delete;
  OwnReports& operator=(const OwnReports&) = delete;

  void feed(std::string_view bytes) { lines_.feed(bytes); }

  const std::map<std::string_view, OwnReport>& by_runner() const { return by_runner_; }
  const Incidents& incidents() const { return incidents_; }

 private:
  void read_event(std::string_view line);

  std::map<std::string_view, OwnReport> by_runner_;
  std::set<std::int64_t> runs_;
  std::set<std::int64_t> counting_;
  Incidents incidents_;
  LineSplitter lines_{[this](std::string_view line) { read_event(line); }};
};

}  // namespace sandbox::test_report

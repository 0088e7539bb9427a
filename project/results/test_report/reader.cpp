#include "project/results/test_report/reader.hpp"

#include "project/results/test_report/junit.hpp"
#include "project/results/test_report/stream_reader.hpp"
#include "project/results/test_report/summarize.hpp"

namespace sandbox {

/// Each stream has its own parsers, so the order in which their chunks arrive cannot matter.
struct TestOutputReader::State {
  test_report::StreamReader out;
  test_report::StreamReader err;
  test_report::OwnReports own_reports;
  test_report::Findings reports{.framework = "junit"};
  test_report::TestCommand command;
  std::string test_programs;
  bool lost_report = false;
};

TestOutputReader::TestOutputReader() : state_(std::make_unique<State>()) {}

TestOutputReader::~TestOutputReader() = default;

void TestOutputReader::feed_stdout(std::string_view bytes) { state_->out.feed(bytes); }

void TestOutputReader::feed_stderr(std::string_view bytes) { state_->err.feed(bytes); }

void TestOutputReader::feed_own_report(std::string_view bytes) { state_->own_reports.feed(bytes); }

void TestOutputReader::note_lost_report() { state_->lost_report = true; }

void TestOutputReader::feed_test_programs(std::string_view bytes) { state_->test_programs += bytes; }

void TestOutputReader::set_command(std::string_view command, const std::string& manifest) {
  state_->command = test_report::read_test_command(command, manifest);
}

const test_report::Loads& TestOutputReader::loads() const { return state_->own_reports.incidents().loads; }

bool TestOutputReader::wants_reports() const {
  return test_report::leaves_gaps(keep_genuine(state_->out.findings_so_far(), state_->err.findings_so_far(),
                                               state_->own_reports, state_->command, std::nullopt)
                                      .findings);
}

void TestOutputReader::feed_junit_report(std::string_view xml) {
  test_report::read_junit_report(xml, state_->reports);
}

TestSummary TestOutputReader::finish(std::optional<int> exit_code, const std::optional<std::string>& runner) {
  return test_report::summarize({.genuine = keep_genuine(state_->out.finish(), state_->err.finish(),
                                                         state_->own_reports, state_->command, exit_code),
                                 .reports = state_->reports,
                                 .command = state_->command,
                                 .incidents = state_->own_reports.incidents(),
                                 .test_programs = state_->test_programs,
                                 .has_hooked_run = !state_->own_reports.by_runner().empty(),
                                 .lost_report = state_->lost_report,
                                 .exit_code = exit_code,
                                 .runner = runner});
}

}  // namespace sandbox

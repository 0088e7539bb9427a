#include "core/test_report/reader.hpp"

#include <vector>

#include "core/test_report/junit.hpp"
#include "core/test_report/line_splitter.hpp"
#include "core/test_report/parsers/all.hpp"
#include "core/test_report/summarize.hpp"

namespace sandbox {
namespace {

/// Each stream has its own parsers, so the order in which their chunks arrive cannot matter.
struct Stream {
  Stream() {
    for (const auto make_parser : test_report::kParserFactories) parsers.push_back(make_parser());
  }

  std::vector<std::unique_ptr<test_report::Parser>> parsers;
  test_report::LineSplitter lines{[this](std::string_view line) {
    for (const auto& parser : parsers) parser->read_line(line);
  }};
};

}  // namespace

struct TestOutputReader::State {
  Stream out;
  Stream err;
  test_report::Findings reports{.framework = "junit"};
};

TestOutputReader::TestOutputReader() : state_(std::make_unique<State>()) {}

TestOutputReader::~TestOutputReader() = default;

void TestOutputReader::feed_stdout(std::string_view bytes) { state_->out.lines.feed(bytes); }

void TestOutputReader::feed_stderr(std::string_view bytes) { state_->err.lines.feed(bytes); }

bool TestOutputReader::wants_reports() const {
  std::vector<test_report::Findings> findings;
  for (const auto* stream : {&state_->out, &state_->err}) {
    for (const auto& parser : stream->parsers) findings.push_back(parser->findings_so_far());
  }
  return test_report::leaves_gaps(findings);
}

void TestOutputReader::feed_junit_report(std::string_view xml) {
  test_report::read_junit_report(xml, state_->reports);
}

TestSummary TestOutputReader::finish(std::optional<int> exit_code, const std::optional<std::string>& runner) {
  state_->out.lines.finish();
  state_->err.lines.finish();
  std::vector<test_report::Findings> findings;
  for (std::size_t index = 0; index < test_report::kParserFactories.size(); ++index) {
    findings.push_back(state_->out.parsers[index]->finish());
    findings.push_back(state_->err.parsers[index]->finish());
  }
  return test_report::summarize(findings, state_->reports, exit_code, runner);
}

}  // namespace sandbox

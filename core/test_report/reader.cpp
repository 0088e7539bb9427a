#include "core/test_report/reader.hpp"

#include <vector>

#include "core/test_report/junit.hpp"
#include "core/test_report/stream_reader.hpp"
#include "core/test_report/summarize.hpp"

namespace sandbox {
namespace {

using test_report::Findings;

/// Keeps the parsers' order, in which the first that found anything names the framework.
std::vector<Findings> interleave(std::vector<Findings> out, std::vector<Findings> err) {
  std::vector<Findings> both;
  for (std::size_t index = 0; index < out.size(); ++index) {
    both.push_back(std::move(out[index]));
    both.push_back(std::move(err[index]));
  }
  return both;
}

}  // namespace

/// Each stream has its own parsers, so the order in which their chunks arrive cannot matter.
struct TestOutputReader::State {
  test_report::StreamReader out;
  test_report::StreamReader err;
  Findings reports{.framework = "junit"};
};

TestOutputReader::TestOutputReader() : state_(std::make_unique<State>()) {}

TestOutputReader::~TestOutputReader() = default;

void TestOutputReader::feed_stdout(std::string_view bytes) { state_->out.feed(bytes); }

void TestOutputReader::feed_stderr(std::string_view bytes) { state_->err.feed(bytes); }

bool TestOutputReader::wants_reports() const {
  return test_report::leaves_gaps(interleave(state_->out.findings_so_far(), state_->err.findings_so_far()));
}

void TestOutputReader::feed_junit_report(std::string_view xml) {
  test_report::read_junit_report(xml, state_->reports);
}

TestSummary TestOutputReader::finish(std::optional<int> exit_code, const std::optional<std::string>& runner) {
  return test_report::summarize(interleave(state_->out.finish(), state_->err.finish()), state_->reports,
                                exit_code, runner);
}

}  // namespace sandbox

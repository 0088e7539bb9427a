#include "protocol/shapes/test_shapes.hpp"

namespace sandbox::protocol {

Object<TestSummary> test_summary_shape() {
  return Object<TestSummary>()
      .field("outcome", &TestSummary::outcome)
      .field_unless_empty("reason", &TestSummary::reason)
      .field_unless_empty("incomplete", &TestSummary::incomplete)
      .field_unless_empty("unread_changes", &TestSummary::unread_changes)
      .field("framework", &TestSummary::framework)
      .field("detected", &TestSummary::detected)
      .field("total", &TestSummary::total)
      .field("passed", &TestSummary::passed)
      .field("failed", &TestSummary::failed)
      .field("skipped", &TestSummary::skipped)
      .field("failing_tests", &TestSummary::failing_tests)
      .field("failures", &TestSummary::failures,
             Object<TestFailure>()
                 .field("name", &TestFailure::name)
                 .field("file", &TestFailure::file)
                 .field("line", &TestFailure::line)
                 .field("message", &TestFailure::message)
                 .field("count", &TestFailure::count))
      .field("failures_total", &TestSummary::failures_total);
}

}  // namespace sandbox::protocol

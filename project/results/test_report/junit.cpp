#include "project/results/test_report/junit.hpp"

#include <algorithm>
#include <utility>

#include <pugixml.hpp>

#include "core/base/text.hpp"
#include "project/results/test_report/findings.hpp"
#include "project/results/test_report/line_splitter.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox {

bool may_be_junit_report(std::string_view path) {
  static const test_report::Pattern report(
      R"((?i)(?:^|/)(?:TEST-[^/]*|[^/]*[jx]unit[^/]*|(?:[^/]*[-_.]|test)?(?:report|result)s?|)"
      R"(nosetests|pytest|test_detail|(?:test[-_]?(?:result|report)s?|junit[^/]*)/.*)\.xml$)");
  // Packages ship samples. TestNG and Ant repeat what the reports beside them say.
  static const test_report::Pattern other(R"((?:^|/)(?:node_modules/|junitreports/|TESTS-[^/]*$))");
  return report.find(path) && !other.find(path);
}

namespace test_report {
namespace {

// A tag costs up to 128 bytes once parsed, and an attribute 40. These allow for 100,000 failing tests.
constexpr std::ptrdiff_t kMaxTags = 400'000;
constexpr std::ptrdiff_t kMaxQuotes = 2'000'000;

bool is_too_dense(std::string_view xml) {
  return std::ranges::count(xml, '<') > kMaxTags ||
         std::ranges::count_if(xml, [](char byte) { return byte == '"' || byte == '\''; }) > kMaxQuotes;
}

std::string_view attribute(pugi::xml_node node, const char* name) { return node.attribute(name).value(); }

std::string full_name(pugi::xml_node test) {
  const auto name = trim(attribute(test, "name"));
  const auto owner = trim(attribute(test, "classname"));
  // Node gives every test the class "test".
  if (owner.empty() || owner == "test" || name.starts_with(owner)) return std::string(name);
  return std::string(owner) + (contains(owner, "/") ? " > " : ".") + std::string(name);
}

/// The message is the trace's start, and the place its innermost frame: in Python the last, else the first.
void read_trace(std::string_view trace, Failure& failure) {
  bool in_message = failure.message().empty();
  bool in_python_error = false;
  LineSplitter lines([&](std::string_view line) {
    const bool continues = std::exchange(in_python_error, line.starts_with("E   "));
    if (in_python_error && !continues) failure.replace_message("");
    if (line.starts_with("\tat ") || line.starts_with("    at ") || line.starts_with(" ❯ ")) {
      in_message = false;
    }
    if (in_python_error || in_message) failure.add_to_message(line.substr(in_python_error ? 1 : 0));
    if (!failure.has_line() || contains(line, ".py")) locate_from(line, failure);
  });
  lines.feed(trace);
  lines.finish();
}

Failure describe(pugi::xml_node test, pugi::xml_node problem) {
  Failure failure(full_name(test));
  const auto message = trim(attribute(problem, "message"));
  const auto trace = trim(problem.text().get());
  // Java's traces start with the exception's class, which the message leaves out.
  const auto type = attribute(problem, "type");
  const bool trace_says_more = message == "Failed" || (!type.empty() && trace.starts_with(type));
  if (!trace_says_more) failure.add_to_message(strip_terminal_codes(message));
  read_trace(trace.empty() ? test.child("system-out").text().get() : trace, failure);
  if (failure.message().empty()) failure.add_to_message(message.empty() ? type : message);
  if (!failure.has_line()) {
    const auto line = attribute(test, "line");
    failure.locate(attribute(test, "file"), line.substr(0, line.find_first_not_of("0123456789")));
  }
  return failure;
}

/// pytest says so, and Vitest names the case after its file.
bool did_not_load(pugi::xml_node test, pugi::xml_node problem) {
  static const Pattern script(R"(\.[cm]?[jt]sx?$)");
  const auto name = attribute(test, "name");
  return attribute(problem, "message") == "collection failure" ||
         (name == attribute(test, "classname") && script.find(name));
}

void read_test(pugi::xml_node test, Findings& findings) {
  const auto status = attribute(test, "status");
  const auto problem = test.child("failure").empty() ? test.child("error") : test.child("failure");
  // A todo that fails is marked both ways.
  if (!test.child("skipped").empty() || status == "notrun" || status == "disabled") {
    findings.add_counts({.skipped = 1});
  } else if (problem.empty()) {
    findings.add_counts({.passed = 1});
  } else {
    findings.add_counts({.failed = 1});
    auto failure = describe(test, problem);
    failure.is_error = did_not_load(test, problem);
    findings.failures.add(failure);
    if (failure.is_error) ++findings.failed_to_load;
  }
}

}  // namespace

void read_junit_report(std::string_view xml, Findings& findings) {
  // pugixml expands no declared entity and opens no other file.
  pugi::xml_document document;
  if (is_too_dense(xml) || !document.load_buffer(xml.data(), xml.size())) return;
  const auto root = document.document_element();
  const std::string_view kind = root.name();
  if (kind != "testsuites" && kind != "testsuite") return;
  findings.add_counts({});
  // Suites nest to any depth, and pugixml searches them without recursion.
  root.find_node([&](pugi::xml_node node) {
    if (std::string_view(node.name()) == "testcase") read_test(node, findings);
    return false;
  });
}

}  // namespace test_report
}  // namespace sandbox

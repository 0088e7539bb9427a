#include "project/results/test_report/places.hpp"

#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {

bool is_library(std::string_view path) {
  static const Pattern library(
      R"(^node:|^<|node_modules/|-packages/|/lib/python|/pkg/mod/|^/rustc/|/lib/ruby/|/gems/[^/]+-\d)");
  return library.find(path).has_value();
}

bool locate_from(std::string_view line, Failure& failure) {
  static const Pattern java_frame(
      R"(^\s*at (?:\S*/)?([^\s(/]+)[^(]*\((\w+\.(?:java|kt|scala|groovy)):(\d+)\))");
  static const Pattern java_library(
      R"(^(?:javax?|jdk|sun|com\.sun|junit|kotlinx?|scala|groovy|com\.google|)"
      R"(org\.(?:junit|opentest4j|testng|hamcrest|assertj|mockito|gradle|apache|codehaus|springframework))\.)");
  if (const auto frame = java_frame.find(line)) {
    if (java_library.find(frame[1])) return false;
    failure.locate(frame[2], frame[3]);
    failure.place_in(frame[1]);
    return true;
  }
  static const Pattern python_frame(R"re(^ *File "(.+)", line (\d+))re");
  // The extensions keep a host and its port from passing for a place.
  static const Pattern mention(
      R"(([^\s('"]+\.(?:[cm]?[jt]sx?|py|go|rs|rb|php|cs|swift|exs?|sh|bats|[ch](?:c|pp|xx)?))[:(](\d+)(:\d{4,})?)");
  auto found = python_frame.find(line);
  const bool is_python = found.has_value();
  if (!found) found = mention.find(line);
  if (!found || is_library(found[1])) return false;
  // So far to the right is code that a coverage tool or a bundler has put on one line.
  const bool is_generated = !is_python && !found[3].empty();
  failure.locate(found[1], is_generated ? "0" : found[2]);
  return true;
}

bool locate_go_frame(std::string_view line, Failure& failure) {
  static const Pattern frame(R"(^\t(.+\.go):(\d+))");
  static const Pattern runtime(R"(/src/(?:runtime|testing|time|reflect|sync|internal)/|_testmain\.go)");
  const auto found = frame.find(line);
  if (!found || runtime.find(line) || is_library(found[1])) return false;
  failure.locate(found[1], found[2]);
  return true;
}

}  // namespace sandbox::test_report

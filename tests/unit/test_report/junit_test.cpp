#include "project/results/test_report/junit.hpp"

#include "tests/unit/test_report/summaries.hpp"

namespace sandbox {
namespace {

using namespace summaries;

constexpr auto kOneOfEach = R"(<testsuite><testcase name="a"/><testcase name="b"><skipped/></testcase>
  <testcase classname="Cart" name="c" file="c.x" line="7"><failure message="wrong"/></testcase></testsuite>)";

std::string report(const std::string& name) {
  return read_if_present(fmt::format("{}/{}.xml", kFixtures, name));
}

TestSummary with_reports(const Output& output, const Lines& reports, std::optional<int> exit_code = 1) {
  TestOutputReader reader;
  reader.feed_stdout(output.out);
  reader.feed_stderr(output.err);
  for (const auto& report : reports) reader.feed_junit_report(report);
  return reader.finish(exit_code, {});
}

bool wants_reports(const Output& output) {
  TestOutputReader reader;
  reader.feed_stdout(output.out);
  reader.feed_stderr(output.err);
  return reader.wants_reports();
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_CASE("JUnit reports are known by their names") {
  for (const auto* path :
       {"target/surefire-reports/TEST-shop.CartTest.xml", "junit.xml", "out/jest-junit.xml", "report.xml",
        "test-results.xml", "app/build/test-results/test/a.xml", "TestResults/a.xml", "reports/junit/a.xml",
        "test_detail.xml"}) {
    INFO(path);
    CHECK(may_be_junit_report(path));
  }
  for (const auto* path : {"pom.xml", "coverage.xml", "junit.xml.bak", "test-results/a.bin", "latest-a.xml",
                           "node_modules/a/junit.xml", "test-results/TESTS-TestSuites.xml"}) {
    INFO(path);
    CHECK_FALSE(may_be_junit_report(path));
  }
}

TEST_CASE("real runners' JUnit reports give counts, causes and places") {
  struct Report {
    const char* name;
    const char* verdict;
    const char* first_failure;
  };
  for (const auto& [name, expected, first_failure] : std::vector<Report>{
           {"maven-fail", "junit failed 1/2/1",
            "shop.CartTest.addsTax @ CartTest.java:5 java.lang.AssertionError: expected:<120> but was:<110>"},
           {"pytest-fail", "junit failed 1/2/1",
            "test_cart.test_adds_tax @ test_cart.py:5 assert 110 == 120"},
           {"pytest-load", "junit error 0/1/0", "test_cart @ test_cart.py:1 ModuleNotFoundError: No module"},
           {"vitest-fail", "junit failed 2/3/2",
            "test/cart.test.mjs > cart > charges 1 @ test/cart.test.mjs:4 TypeError: no card"},
           {"vitest-load", "junit error 0/1/0",
            "test/cart.test.mjs @ test/cart.test.mjs:1 Error: Cannot find"},
           {"node20-fail", "junit failed 1/1/0", "charges once @ cart.test.js:3 no card"},
           {"ctest-fail", "junit failed 1/3/2", "adds tax @ tax.c:3 tax: "}}) {
    const auto summary = with_reports({}, {report(name)});
    INFO(everything(summary));
    CHECK(verdict(summary) == expected);
    CHECK(failures(summary).at(0).starts_with(first_failure));
  }
}

TEST_CASE("Gradle's JUnit reports supply its passes and its messages") {
  CHECK(wants_reports(fixture("gradle-pass")));
  CHECK(verdict(with_reports(fixture("gradle-pass"), {report("gradle-pass")}, 0)) == "gradle passed 1/0/0");
  CHECK(wants_reports(fixture("gradle-fail")));
  const auto summary = with_reports(fixture("gradle-fail"), {report("gradle-pass"), report("gradle-fail")});
  CHECK(verdict(summary) == "gradle failed 2/2/1");
  CHECK(summary.failures_total == 2);
  CHECK(failures(summary).at(1) ==
        "shop.CartTest.chargesOnce @ Cart.java:4 java.lang.IllegalStateException: no card");
}

TEST_CASE("JUnit reports add up, and count a run whose output did not") {
  const auto summary = with_reports({"done\n"}, {kOneOfEach, kOneOfEach});
  CHECK(verdict(summary) == "junit failed 2/2/2");
  CHECK(failures(summary) == Lines{"Cart.c @ c.x:7 wrong"});
  CHECK(verdict(with_reports({}, {"<testsuites/>"}, 0)) == "junit no_tests 0/0/0");
}

TEST_CASE("a JUnit report never adds to the output's counts or hides its failures") {
  CHECK(everything(with_reports(fixture("pytest-fail"), {kOneOfEach})) ==
        everything(summary_of(fixture("pytest-fail"), 1)));
  CHECK(verdict(with_reports(fixture("go-fail"), {kOneOfEach})) == "go failed ?/3/?");
  const auto broken = with_reports(fixture("cargo-load"), {R"(<testsuite><testcase name="a"/></testsuite>)"});
  CHECK(verdict(broken) == "cargo error 1/0/0");
  CHECK(broken.failures_total == 1);
}

TEST_CASE("a JUnit report explains failures that the output only counted") {
  const auto summary = with_reports({"1 failed, 8 passed in 1s\n"}, {kOneOfEach});
  CHECK(verdict(summary) == "pytest failed 8/1/0");
  CHECK(failures(summary) == Lines{"Cart.c @ c.x:7 wrong"});
}

TEST_CASE("JUnit reports are wanted only while the output leaves a gap") {
  CHECK(wants_reports({}));
  CHECK(wants_reports(fixture("go-pass")));
  CHECK(wants_reports({"1 failed, 8 passed in 1s\n"}));
  CHECK_FALSE(wants_reports(fixture("pytest-fail")));
  CHECK_FALSE(wants_reports(fixture("jest-pass")));
}

TEST_CASE("what is no whole JUnit report is ignored") {
  const std::string whole = kOneOfEach;
  for (const auto& xml : {std::string(), std::string("\xff\xfe\0<", 4), whole.substr(0, whole.size() - 5),
                          "<coverage>" + whole + "</coverage>", repeated("<testsuite>", 300'000),
                          "<testsuite>" + repeated("<testcase/>", 400'000) + "</testsuite>",
                          "<testsuite" + repeated(" a=''", 1'000'001) + "/>"}) {
    CHECK(verdict(with_reports({}, {xml})) == "? error ?/?/?");
  }
}

TEST_CASE("a JUnit report may nest deeply, and its entities stay unexpanded") {
  const auto deep = repeated("<testsuite>", 190'000) + kOneOfEach + repeated("</testsuite>", 190'000);
  CHECK(verdict(with_reports({}, {deep})) == "junit failed 1/1/1");
  const auto* entities = R"(<!DOCTYPE t [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><testsuite>
    <testcase name="&b;" file="f" line="99999999999999999999999x"><error>&lt;&b;</error></testcase></testsuite>)";
  CHECK(failures(with_reports({}, {entities})) == Lines{"&b; @ f:1000000000000000 <&b;"});
}

}  // namespace
}  // namespace sandbox

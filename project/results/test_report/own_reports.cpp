#include "project/results/test_report/own_reports.hpp"

#include <array>
#include <charconv>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/test_report/json_fields.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::array<std::string_view, 9> kHookedRunners{
    "pytest", "unittest", "node:test", "jest", "vitest", "mocha", "ava", "rspec", "minitest"};
constexpr std::size_t kMaxRunsRemembered = 10'000;
constexpr std::size_t kMaxNameInReason = 80;

void add_reported_failure(const nlohmann::json& event, std::string_view kind, Findings& findings) {
  Failure failure(text_field(event, "name"));
  failure.add_to_message(text_field(event, "message"));
  failure.locate(text_field(event, "file"), std::to_string(count_field(event, "line")));
  if (kind != "failed_again") findings.add_counts({.failed = 1});
  if (kind != "broken") return findings.failures.add_test(failure);
  findings.failures.add_error(failure);
  ++findings.failed_to_load;
}

void note_early_exit(std::string_view file, Findings& findings) {
  findings.stop(fmt::format("{} called process.exit before its tests had reported.",
                            file.empty() ? "A script" : abbreviate(base_name(file), kMaxNameInReason)));
}

void note_load(std::string_view path, std::string_view time, Loads& loads) {
  constexpr std::size_t kMaxLoads = 100'000;
  std::int64_t modified_ns = 0;
  std::from_chars(time.begin(), time.end(), modified_ns);
  if (loads.size() >= kMaxLoads) return;
  auto& earliest_ns = loads.try_emplace(std::string(path), modified_ns).first->second;
  earliest_ns = std::min(earliest_ns, modified_ns);
}

}  // namespace

void OwnReports::read_event(std::string_view line) {
  const auto event = nlohmann::json::parse(line, nullptr, false);
  const auto kind = text_field(event, "event");
  const auto name = text_field(event, "name");
  if (kind == "installed_copy") incidents_.installed_copy = abbreviate(name, kMaxNameInReason);
  if (kind == "has_installed_copy") incidents_.has_installed_copy = true;
  if (kind == "crashed") incidents_.crashed_script = abbreviate(base_name(name), kMaxNameInReason);
  if (kind == "absent" && incidents_.absent_runners.size() < kMaxRunsRemembered)
    incidents_.absent_runners.emplace(name);
  if (kind == "loaded") note_load(name, text_field(event, "modified_ns"), incidents_.loads);
  const auto* runner = std::ranges::find(kHookedRunners, text_field(event, "runner"));
  if (runner == kHookedRunners.end()) return;
  auto& report = by_runner_[*runner];
  auto& findings = report.findings;
  findings.framework = *runner;
  const auto run = count_field(event, "run");
  if (kind == "start") {
    if (!runs_.contains(run)) ++report.runs;
    if (run != 0 && runs_.size() < kMaxRunsRemembered) runs_.insert(run);
    ++report.unfinished;
  } else if (kind == "end") {
    --report.unfinished;
    report.has_failed_run = report.has_failed_run || flag_field(event, "failed");
    if (const auto left = count_field(event, "tests_left")) {
      findings.stop(fmt::format("{} stopped with {} still to run.", *runner, counted(left, "test")));
    }
  } else if (kind == "counting") {
    if (run == 0 || (counting_.size() < kMaxRunsRemembered && counting_.insert(run).second))
      ++report.counting_runs;
  } else if (kind == "idle" || kind == "busy") {
    report.idle += kind == "idle" ? 1 : -1;
  } else if (kind == "passed" || kind == "skipped") {
    findings.add_counts(kind == "passed" ? Counts{.passed = 1} : Counts{.skipped = 1});
  } else if (kind == "failed" || kind == "failed_again" || kind == "broken") {
    add_reported_failure(event, kind, findings);
  } else if (kind == "exited") {
    note_early_exit(name, findings);
  } else if (kind == "script" && !runs_.contains(run)) {
    if (flag_field(event, "exited")) return note_early_exit("", findings);
    ++report.scripts;
  }
}

}  // namespace sandbox::test_report

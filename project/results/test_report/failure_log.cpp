#include "project/results/test_report/failure_log.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::size_t kMaxNames = 25;
// Far more than are shown, so that a common message is found even if it starts late.
constexpr std::size_t kMaxTestGroups = 100;
constexpr std::size_t kMaxErrorGroups = 20;
// The counts take the rest of 3,000 bytes. What the names leave holds the longest possible failure.
constexpr std::size_t kMaxShownBytes = 2750;
constexpr std::size_t kMaxNameBytes = 1200;
// The keys, numbers and punctuation of one failure in JSON.
constexpr std::size_t kFramingBytes = 50;
constexpr std::size_t kMaxPackageBytes = 60;

std::size_t json_bytes(std::string_view text) {
  const auto escapes = std::ranges::count_if(text, [](char byte) { return byte == '"' || byte == '\\'; });
  return text.size() + static_cast<std::size_t>(escapes) + std::string_view(R"("",)").size();
}

std::size_t json_bytes(const TestFailure& failure) {
  return kFramingBytes + json_bytes(failure.name) + json_bytes(failure.file.value_or("")) +
         json_bytes(failure.message.value_or("")) + std::to_string(failure.line.value_or(0)).size() +
         std::to_string(failure.count).size();
}

bool has_message(const TestFailure& failure) { return failure.message.has_value(); }

void group(const TestFailure& failure, std::vector<TestFailure>& groups, std::size_t limit) {
  const auto same =
      failure.message ? std::ranges::find(groups, failure.message, &TestFailure::message) : groups.end();
  if (same != groups.end()) {
    same->count += failure.count;
  } else if (groups.size() < limit) {
    groups.push_back(failure);
  }
}

}  // namespace

void FailureLog::add_test(const Failure& failure) {
  const auto described = failure.to_test_failure();
  if (names_.size() < kMaxNames) names_.push_back(described.name);
  group(described, test_groups_, kMaxTestGroups);
  ++tests_;
}

void FailureLog::add_error(const Failure& failure) {
  group(failure.to_test_failure(), error_groups_, kMaxErrorGroups);
  ++errors_;
}

void FailureLog::append(const FailureLog& later) {
  for (const auto& name : later.names_) {
    if (names_.size() < kMaxNames) names_.push_back(name);
  }
  for (const auto& failure : later.test_groups_) group(failure, test_groups_, kMaxTestGroups);
  for (const auto& failure : later.error_groups_) group(failure, error_groups_, kMaxErrorGroups);
  tests_ += later.tests_;
  errors_ += later.errors_;
}

void FailureLog::take_tests_from(const FailureLog& better) {
  names_ = better.names_;
  test_groups_ = better.test_groups_;
  tests_ = better.tests_;
  if (better.errors_ == 0) return;
  error_groups_ = better.error_groups_;
  errors_ = better.errors_;
}

void FailureLog::attribute_to(std::string_view package) {
  const auto label = "[" + abbreviate(package, kMaxPackageBytes) + "] ";
  for (auto& name : names_) name.insert(0, label);
  for (auto* groups : {&test_groups_, &error_groups_}) {
    for (auto& failure : *groups) {
      failure.name.insert(0, label);
      if (failure.package.empty()) failure.package = package;
    }
  }
}

void FailureLog::place_in(std::string_view package) {
  for (auto* groups : {&test_groups_, &error_groups_}) {
    for (auto& failure : *groups) failure.package = package;
  }
}

bool FailureLog::has_messages() const {
  return std::ranges::any_of(test_groups_, has_message) || std::ranges::any_of(error_groups_, has_message);
}

bool FailureLog::explains_all() const {
  return total() > 0 && std::ranges::all_of(test_groups_, has_message) &&
         std::ranges::all_of(error_groups_, has_message);
}

void FailureLog::describe(TestSummary& summary) const {
  std::size_t used = summary.reason ? kFramingBytes + json_bytes(*summary.reason) : 0;
  for (const auto& name : names_) {
    if (used + json_bytes(name) > kMaxNameBytes) break;
    used += json_bytes(name);
    summary.failing_tests.push_back(name);
  }
  // The two kinds take turns, so that a thousand of one cannot hide the other.
  for (std::array kinds{test_groups_, error_groups_}; !kinds[0].empty() || !kinds[1].empty();) {
    for (auto& groups : kinds) {
      const auto commonest = std::ranges::max_element(groups, {}, &TestFailure::count);
      if (commonest == groups.end()) continue;
      used += json_bytes(*commonest);
      if (used > kMaxShownBytes) return;
      summary.failures.push_back(std::move(*commonest));
      groups.erase(commonest);
    }
  }
}

}  // namespace sandbox::test_report

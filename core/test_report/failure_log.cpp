#include "core/test_report/failure_log.hpp"

#include <algorithm>

namespace sandbox::test_report {
namespace {

constexpr std::size_t kMaxNames = 25;
// Far more than are shown, so that a common message is found even if it starts late.
constexpr std::size_t kMaxGroups = 200;
// Code and paths run to about three bytes a token. Names may take half.
constexpr std::size_t kMaxShownBytes = 6000;
// The keys, numbers and punctuation of one failure in JSON.
constexpr std::size_t kFramingBytes = 60;

std::size_t shown_bytes(const TestFailure& failure) {
  return kFramingBytes + failure.name.size() + failure.file.value_or("").size() +
         failure.message.value_or("").size();
}

}  // namespace

void FailureLog::add_test(const Failure& failure) {
  const auto described = failure.to_test_failure();
  if (names_.size() < kMaxNames) names_.push_back(described.name);
  group(described);
  ++tests_;
  ++total_;
}

void FailureLog::add_error(const Failure& failure) {
  group(failure.to_test_failure());
  ++total_;
}

void FailureLog::append(const FailureLog& later) {
  for (const auto& name : later.names_) {
    if (names_.size() < kMaxNames) names_.push_back(name);
  }
  for (const auto& failure : later.groups_) group(failure);
  tests_ += later.tests_;
  total_ += later.total_;
}

void FailureLog::group(const TestFailure& failure) {
  const auto same =
      failure.message ? std::ranges::find(groups_, failure.message, &TestFailure::message) : groups_.end();
  if (same != groups_.end()) {
    same->count += failure.count;
  } else if (groups_.size() < kMaxGroups) {
    groups_.push_back(failure);
  }
}

void FailureLog::describe(TestSummary& summary) const {
  std::size_t used = 0;
  for (const auto& name : names_) {
    if (used + name.size() > kMaxShownBytes / 2) break;
    used += name.size();
    summary.failing_tests.push_back(name);
  }
  for (auto rest = groups_; !rest.empty();) {
    const auto commonest = std::ranges::max_element(rest, {}, &TestFailure::count);
    used += shown_bytes(*commonest);
    if (used > kMaxShownBytes) break;
    summary.failures.push_back(std::move(*commonest));
    rest.erase(commonest);
  }
}

}  // namespace sandbox::test_report

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/test_summary.hpp"
#include "project/results/test_report/failure.hpp"

namespace sandbox::test_report {

/// Counts every failure, and remembers the first names and the first distinct messages.
class FailureLog {
 public:
  void add_test(const Failure& failure);
  /// Something that kept tests from running: a file that does not load or compile, or a crash.
  void add_error(const Failure& failure);
  void add(const Failure& failure) { failure.is_error ? add_error(failure) : add_test(failure); }
  /// Adds the failure that was being read, if there is one, and leaves none.
  template <class Trace>
  void take(std::optional<Trace>& open) {
    if (open) add(*open);
    open.reset();
  }
  void append(const FailureLog& later);
  /// For a better account of the same run. The errors stay, unless that account has its own.
  void take_tests_from(const FailureLog& better);
  /// Puts `[package]` before every name.
  void attribute_to(std::string_view package);
  void place_in(std::string_view package);

  std::int64_t tests() const { return tests_; }
  std::int64_t total() const { return tests_ + errors_; }
  std::int64_t errors() const { return errors_; }
  bool has_messages() const;
  /// There are failures, and each has a message.
  bool explains_all() const;

  /// Fills `failing_tests` and `failures`, the commonest message first, so that the whole summary stays
  /// within 3,000 bytes of JSON.
  void describe(TestSummary& summary) const;

 private:
  std::vector<std::string> names_;
  std::vector<TestFailure> test_groups_;
  std::vector<TestFailure> error_groups_;
  std::int64_t tests_ = 0;
  std::int64_t errors_ = 0;
};

}  // namespace sandbox::test_report

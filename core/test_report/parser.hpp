#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/test_report/counts.hpp"
#include "core/test_report/failure_log.hpp"

namespace sandbox::test_report {

/// What one runner said on one stream.
struct Findings {
  std::string_view framework;
  /// Empty until a summary is seen. A run that was cut short may have failures and no counts.
  std::optional<Counts> counts;
  FailureLog failures;
  /// How many of `counts.failed` are files that did not load, which some runners count as tests.
  std::int64_t failed_to_load = 0;
  /// The runner left its passes out, so `counts.passed` only says whether there were any.
  bool passes_uncounted = false;
  /// The exit code by which this run, if it counted nothing, means that it found no tests.
  std::optional<int> no_tests_exit_code;

  void add_counts(const Counts& more) {
    if (!counts) counts.emplace();
    *counts += more;
  }
};

/// Reads one runner's format. Every parser sees every line of every job, so it must keep bounded state,
/// turn most lines away before it tries a `Pattern`, and find nothing in another tool's output.
class Parser {
 public:
  explicit Parser(std::string_view framework) : findings_{.framework = framework} {}
  virtual ~Parser() = default;

  /// `line` has no line ending or terminal codes, and may be invalid UTF-8.
  virtual void read_line(std::string_view line) = 0;
  virtual Findings finish() = 0;

  /// May lack what the latest lines said.
  const Findings& findings_so_far() const { return findings_; }

 protected:
  Findings& findings() { return findings_; }

 private:
  Findings findings_;
};

}  // namespace sandbox::test_report

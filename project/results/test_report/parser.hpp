#pragma once

#include <cstddef>
#include <string_view>

#include "project/results/test_report/findings.hpp"

namespace sandbox::test_report {

/// Reads one runner's format. Every parser sees every line of every job, so it must keep bounded state,
/// turn most lines away before it tries a `Pattern`, and find nothing in another tool's output.
class Parser {
 public:
  explicit Parser(std::string_view framework) : findings_{.framework = framework} {}
  virtual ~Parser() = default;

  /// `line` has no line ending or terminal codes, and may be invalid UTF-8.
  virtual void read_line(std::string_view line) = 0;
  virtual Findings finish() = 0;

  /// While true, the lines are the output of a test that this runner counts, and no other parser sees them.
  virtual bool is_quoting() const { return false; }

  /// May lack what the latest lines said.
  const Findings& findings_so_far() const { return findings_; }

  /// How many tests' details may be held until their results arrive. Failures past this say less.
  void set_capacity(std::size_t tests) { capacity_ = tests; }

 protected:
  Findings& findings() { return findings_; }
  std::size_t capacity() const { return capacity_; }

 private:
  Findings findings_;
  std::size_t capacity_ = 0;
};

}  // namespace sandbox::test_report

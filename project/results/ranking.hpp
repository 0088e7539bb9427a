#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/report.hpp"

namespace sandbox {

struct Candidate {
  std::string label;
  Report report;

  std::optional<std::int64_t> tests_passed() const;
  std::optional<std::int64_t> tests_failed() const;
  std::optional<std::int64_t> files_changed() const;
};

struct Comparison {
  std::vector<Candidate> candidates;
  std::optional<std::string> recommendation;
  /// Empty on a tie, and if the best result is older than its code.
  std::optional<std::string> recommended_id;
  std::vector<std::string> notes;
};

Comparison compare(std::vector<Candidate> candidates);

}  // namespace sandbox

#pragma once

#include <string>
#include <vector>

#include "core/model/experiment.hpp"
#include "core/model/test_summary.hpp"

// The values that are stored as JSON text. Their keys are part of the stored format.
namespace sandbox::store {

std::string to_column(const std::vector<std::string>& strings);
std::string to_column(const std::vector<SkippedPaths>& skipped);
std::optional<std::string> to_column(const std::optional<TestSummary>& summary);

std::vector<std::string> strings_from(const std::string& column);
std::vector<SkippedPaths> skipped_from(const std::string& column);
std::optional<TestSummary> test_summary_from(const std::optional<std::string>& column);

}  // namespace sandbox::store

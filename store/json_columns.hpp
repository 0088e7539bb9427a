#pragma once

#include <string>
#include <vector>

#include "core/model/contents.hpp"
#include "core/model/experiment.hpp"
#include "core/model/test_summary.hpp"

// The values that are stored as JSON text. Their keys are part of the stored format.
namespace sandbox::store {

std::string to_column(const std::vector<std::string>& strings);
std::string to_column(const std::vector<SkippedPaths>& skipped);
std::string to_column(const StoredFiles& files);
std::string to_column(const std::vector<SideService>& services);
std::string to_column(const TestSummary& summary);
std::string to_column(const ProjectEnvironment& environment);

void from_column(const std::string& column, std::vector<std::string>& strings);
void from_column(const std::string& column, std::vector<SkippedPaths>& skipped);
void from_column(const std::string& column, StoredFiles& files);
void from_column(const std::string& column, std::vector<SideService>& services);
void from_column(const std::string& column, TestSummary& summary);
void from_column(const std::string& column, ProjectEnvironment& environment);

}  // namespace sandbox::store

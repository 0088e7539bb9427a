#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "core/backend/guest.hpp"
#include "project/results/test_report/reader.hpp"

namespace sandbox::project {

/// Shows `visit` what lies under `top`, level by level, but not the folders with a name in `passed_over`.
/// Returns false if it gave up: the tree is huge, or `visit` returned false.
bool search_tree(FileTree& tree, const std::string& top, int max_depth,
                 const std::set<std::string_view>& passed_over,
                 const std::function<bool(const FileInfo&)>& visit);

/// The text of the `package.json` in `folder`, or nothing.
std::string read_package_json(const std::string& folder, FileTree& tree);

/// Gives `reader` what a test job that has ended left in its sandbox: its hooks' report, and the JUnit
/// reports that were written from `started_at_ns` on. It blocks.
void gather_test_reports(const Job& job, std::int64_t started_at_ns, Guest& guest, TestOutputReader& reader);

}  // namespace sandbox::project

#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sandbox::test_report {

/// The workspace's files that Node ran during a job, each with the `modified_ns` of the oldest version run.
/// A copy of the project's code, in `node_modules` or outside the workspace, has an absolute path.
using Loads = std::map<std::string, std::int64_t>;

/// Among them if a process was started without the hook, so that they may not be all.
inline constexpr const char* kUnseenLoads = "";

}  // namespace sandbox::test_report

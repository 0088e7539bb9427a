#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

namespace sandbox {

struct TestRunner {
  std::string framework;
  std::string command;
};

/// Picks the test command from the names in a project's top folder. `read` returns one of those files' text.
std::optional<TestRunner> detect_test_runner(const std::set<std::string>& names,
                                             const std::function<std::string(const std::string&)>& read);

}  // namespace sandbox

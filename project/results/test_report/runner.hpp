#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>

namespace sandbox {

struct TestRunner {
  std::string framework;
  std::string command;
};

/// Besides the top folder, these are where tests without any settings are looked for.
inline constexpr std::array kTestFolders{"tests", "test", "spec"};

/// Picks the test command. `names` are the files in a project's top folder and in `kTestFolders`, such as
/// `tests/test_cart.py`. `read` returns one of those files' text.
std::optional<TestRunner> detect_test_runner(const std::set<std::string>& names,
                                             const std::function<std::string(const std::string&)>& read);

}  // namespace sandbox

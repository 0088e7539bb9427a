#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/runner.hpp"

namespace sandbox::test_report {

/// Of test files; each is a round trip to the sandbox.
constexpr std::size_t kMaxFilesRead = 50;

/// The files by which a test runner is chosen.
struct Project {
  const std::set<std::string>& names;
  const std::function<std::string(const std::string&)>& read;

  bool has(const std::string& name) const { return names.contains(name); }

  /// Empty if there is no such file.
  std::string text(const std::string& name) const { return has(name) ? read(name) : ""; }

  std::vector<std::string> matching(const Pattern& pattern) const {
    std::vector<std::string> found;
    for (const auto& name : names) {
      if (pattern.find(name)) found.push_back(name);
    }
    return found;
  }
};

/// `package.json` has a test script, or cannot be read, which the package manager will explain.
std::optional<TestRunner> by_test_script(const Project& project);
/// There is no test script, but there are workspaces, a runner among the dependencies, or test files.
std::optional<TestRunner> by_javascript_tests(const Project& project);
/// Any `package.json`.
std::optional<TestRunner> by_package(const Project& project);

/// A file in which pytest may be configured.
std::optional<TestRunner> by_python_settings(const Project& project);
std::optional<TestRunner> by_python_tests(const Project& project);
/// There are test files, or pytest is named; settings alone may be a linter's.
bool shows_python_tests(const Project& project);

}  // namespace sandbox::test_report

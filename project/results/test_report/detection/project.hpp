#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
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

  /// Whether the text of a file whose name fits `name` has `part`.
  bool any_has(const Pattern& name, const Pattern& part) const {
    const auto files = matching(name);
    return std::ranges::any_of(files | std::views::take(kMaxFilesRead),
                               [&](const std::string& file) { return part.find(text(file)).has_value(); });
  }
};

/// `package.json` has a test script, or cannot be read, which the package manager will explain.
std::optional<TestRunner> by_test_script(const Project& project);
/// There is no test script, but there are workspaces, a runner among the dependencies, or test files.
std::optional<TestRunner> by_javascript_tests(const Project& project);
/// Any `package.json`.
std::optional<TestRunner> by_package(const Project& project);

/// It only serves another language's project: it is no package for others, and shows no tests of its own.
bool is_package_json_incidental(const Project& project);
/// The Rust in this project is an add-on for Node.
bool builds_node_addon(const Project& project);

/// With no sign of pytest, a script or settings that prepare the tests, as Django needs.
std::optional<TestRunner> by_python_script(const Project& project);
/// A file in which pytest may be configured.
std::optional<TestRunner> by_python_settings(const Project& project);
std::optional<TestRunner> by_python_tests(const Project& project);
/// There are test files, or pytest is named; settings alone may be a linter's.
bool shows_python_tests(const Project& project);
/// It is a Python package or application, and has Python tests.
bool is_tested_python_project(const Project& project);
/// The Rust in this project is an extension for Python.
bool builds_python_extension(const Project& project);

/// There are RSpec or Minitest tests.
std::optional<TestRunner> by_ruby_tests(const Project& project);
/// So there are, and a Gemfile or the like.
std::optional<TestRunner> by_ruby_project(const Project& project);

std::optional<std::string> read_makefile(const Project& project);
std::optional<TestRunner> by_test_target(const Project& project);
/// A Makefile has another target that tests, or may have.
std::optional<TestRunner> by_other_target(const Project& project);
/// CMake, Meson or a `configure` script sets up tests.
std::optional<TestRunner> by_native_suite(const Project& project);
/// Any `CMakeLists.txt`.
std::optional<TestRunner> by_cmake(const Project& project);
/// Any `meson.build`.
std::optional<TestRunner> by_meson(const Project& project);

}  // namespace sandbox::test_report

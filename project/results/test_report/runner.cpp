#include "project/results/test_report/runner.hpp"

#include <algorithm>

#include "project/results/test_report/detection/project.hpp"

namespace sandbox {
namespace {

using test_report::contains;
using test_report::Pattern;
using test_report::Project;

std::optional<std::string> makefile(const Project& project) {
  for (const auto* name : {"GNUmakefile", "makefile", "Makefile"}) {
    if (project.has(name)) return project.text(name);
  }
  return std::nullopt;
}

std::optional<TestRunner> by_language(const Project& project) {
  if (project.has("Cargo.toml")) {
    // A package that is also a workspace's root would test only itself.
    static const Pattern workspace(R"((?m)^(?:\xef\xbb\xbf)?\s*\[workspace\])");
    const auto text = project.text("Cargo.toml");
    const bool has_members = workspace.find(text) && !contains(text, "default-members");
    return TestRunner{"cargo",
                      has_members ? "cargo test --workspace --no-fail-fast" : "cargo test --no-fail-fast"};
  }
  if (project.has("go.mod")) return TestRunner{"go", "go test ./..."};
  return std::nullopt;
}

std::optional<TestRunner> by_cmake(const Project& project) {
  if (!project.has("CMakeLists.txt")) return std::nullopt;
  return TestRunner{"ctest",
                    "cmake -B build && cmake --build build && cd build && ctest --output-on-failure"};
}

bool has_ctest_suite(const Project& project) {
  static const Pattern enables_tests(
      R"((?im)^[^#\n]*\b(?:enable_testing *\(|include *\( *CTest|add_test *\())");
  static const Pattern cmake_file(R"((?:^|/)CMakeLists\.txt$)");
  return project.has("CMakeLists.txt") &&
         std::ranges::any_of(project.matching(cmake_file), [&](const auto& name) {
           return enables_tests.find(project.text(name)).has_value();
         });
}

std::optional<TestRunner> by_tested_build(const Project& project) {
  // Through `sh`, since a wrapper that was committed on Windows is not executable.
  if (project.has("pom.xml")) {
    return TestRunner{"maven", std::string(project.has("mvnw") ? "sh ./mvnw" : "mvn") + " -B test"};
  }
  static const Pattern gradle_file(R"(^(?:build|settings)\.gradle(?:\.kts)?$)");
  if (!project.matching(gradle_file).empty()) {
    // Without `cleanTest`, a second run is up to date and writes no reports to count.
    return TestRunner{"gradle", std::string(project.has("gradlew") ? "sh ./gradlew" : "gradle") +
                                    " cleanTest test --continue --console=plain"};
  }
  return has_ctest_suite(project) ? by_cmake(project) : std::nullopt;
}

/// Settings that only configure a linter give way to a build that has tests.
std::optional<TestRunner> by_python_project(const Project& project) {
  auto runner = test_report::by_python_settings(project);
  if (runner && by_tested_build(project) && !test_report::shows_python_tests(project)) return std::nullopt;
  return runner;
}

std::optional<TestRunner> by_test_target(const Project& project) {
  static const Pattern target(R"((?m)^(?:[^\s:=#][^:=#\n]* )?test(?:[ \t][^:=#\n]*)?::?(?:[^:=]|$))");
  static const Pattern starts_ctest(R"((?im)^\t[^#\n]*\bctest\b)");
  const auto text = makefile(project).value_or("");
  if (!target.find(text)) return std::nullopt;
  // Beside CTest's suites, a target that does not start them is often only a demo.
  if (has_ctest_suite(project) && !starts_ctest.find(text)) return by_cmake(project);
  return TestRunner{"make", "make test"};
}

std::optional<TestRunner> by_other_target(const Project& project) {
  static const Pattern target(
      R"((?m)^(?:[^\s:=#][^:=#\n]* )?(check|tests)(?:[ \t][^:=#\n]*)?::?(?:[^:=]|$))");
  // An included file, a variable or a catch-all rule may hold the target.
  static const Pattern hides_targets(R"((?m)^[-s]?include\s|^\$[({][^:=\n]*:|^(?:%|\.DEFAULT) *:)");
  const auto text = makefile(project);
  if (!text) return std::nullopt;
  if (const auto found = target.find(*text)) return TestRunner{"make", "make " + std::string(found[1])};
  // A link, or a file too large to read, comes back empty.
  if (text->empty() || hides_targets.find(*text)) return TestRunner{"make", "make test"};
  return std::nullopt;
}

/// What a project declares comes first, then what its files suggest, then what may not work.
constexpr std::array kRules{by_language,
                            test_report::by_test_script,
                            by_python_project,
                            by_test_target,
                            by_tested_build,
                            test_report::by_javascript_tests,
                            test_report::by_python_tests,
                            by_other_target,
                            by_cmake,
                            test_report::by_package};

}  // namespace

std::optional<TestRunner> detect_test_runner(const std::set<std::string>& names,
                                             const std::function<std::string(const std::string&)>& read) {
  for (const auto rule : kRules) {
    if (auto runner = rule({names, read})) return runner;
  }
  return std::nullopt;
}

}  // namespace sandbox

#include "project/results/test_report/runner.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

#include "project/results/test_report/manifest.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox {
namespace {

using test_report::contains;
using test_report::Manifest;
using test_report::Pattern;

/// Of test files; each is a round trip to the sandbox.
constexpr std::size_t kMaxFilesRead = 50;

/// The files by which a test runner is chosen.
struct Project {
  const std::set<std::string>& names;
  const std::function<std::string(const std::string&)>& read;

  bool has(const std::string& name) const { return names.contains(name); }

  /// Empty if there is no such file.
  std::string text(const std::string& name) const { return has(name) ? read(name) : ""; }
  Manifest manifest() const { return Manifest(text("package.json")); }

  std::vector<std::string> matching(const Pattern& pattern) const {
    std::vector<std::string> found;
    for (const auto& name : names) {
      if (pattern.find(name)) found.push_back(name);
    }
    return found;
  }
};

std::string package_manager(const Project& project, const Manifest& manifest) {
  static const Pattern known(R"(^(npm|pnpm|yarn|bun)(?:@|$))");
  const auto declared = manifest.text_at("packageManager");
  if (const auto found = known.find(declared)) return std::string(found[1]);
  if (project.has("pnpm-lock.yaml") || project.has("pnpm-workspace.yaml")) return "pnpm";
  if (project.has("yarn.lock")) return "yarn";
  if (project.has("bun.lock") || project.has("bun.lockb")) return "bun";
  return "npm";
}

/// Each goes on after a failure and passes over packages without tests, where it can.
std::string workspaces_command(const Project& project, const Manifest& manifest, const std::string& manager) {
  static const Pattern modern_yarn(R"(^yarn@[2-9])");
  if (manager == "pnpm") return "pnpm -r --no-bail --if-present run test";
  if (manager == "bun") return "bun run --filter '*' test";
  if (manager == "npm") return "npm test --workspaces --if-present";
  const bool is_modern = project.has(".yarnrc.yml") || modern_yarn.find(manifest.text_at("packageManager"));
  return is_modern ? "yarn workspaces foreach --all run test" : "yarn workspaces run test";
}

/// `package.json` has a test script, or cannot be read, which the package manager will explain.
std::optional<TestRunner> by_test_script(const Project& project) {
  if (!project.has("package.json")) return std::nullopt;
  const auto manifest = project.manifest();
  if (manifest.is_valid() && !manifest.has_test_script()) return std::nullopt;
  const auto manager = package_manager(project, manifest);
  // `bun test` is Bun's own runner, which ignores the project's script.
  return TestRunner{"npm", manager == "bun" ? "bun run test" : manager + " test"};
}

/// There is no test script, but there are workspaces, a runner among the dependencies, or test files.
std::optional<TestRunner> by_javascript_tests(const Project& project) {
  static const Pattern test_file(R"((?:^test/.*|^test|[._-]test|(?:^|/)test-[^/]*)\.[cm]?js$)");
  const auto manifest = project.manifest();
  const auto manager = package_manager(project, manifest);
  // First: a hoisted runner would pass over the packages that use another.
  // pnpm also keeps plain settings in its workspace file.
  if (manifest.has("workspaces") || contains(project.text("pnpm-workspace.yaml"), "packages:")) {
    return TestRunner{"npm", workspaces_command(project, manifest, manager)};
  }
  const std::string launcher = manager == "npm"   ? "npx --no "
                               : manager == "bun" ? "bun run "
                                                  : manager + " exec ";
  if (manifest.depends_on("vitest")) return TestRunner{"vitest", launcher + "vitest run"};
  for (const auto* runner : {"jest", "mocha", "tap"}) {
    if (manifest.depends_on(runner)) return TestRunner{runner, launcher + runner};
  }
  const auto files = project.matching(test_file);
  for (const auto& file : files | std::views::take(kMaxFilesRead)) {
    if (contains(project.text(file), "node:test")) return TestRunner{"node:test", "node --test"};
  }
  return std::nullopt;
}

std::optional<TestRunner> by_package(const Project& project) {
  if (!project.has("package.json")) return std::nullopt;
  return TestRunner{"npm", package_manager(project, project.manifest()) + " test"};
}

std::vector<std::string> python_test_files(const Project& project) {
  static const Pattern test_file(R"((?:^|/)(?:test_[^/]*|tests?|[^/]*_test|conftest)\.py$)");
  return project.matching(test_file);
}

bool names_pytest(const Project& project) {
  static const Pattern own_file(R"(^(?:\.?pytest\.(?:ini|toml)|(?:.*/)?conftest\.py)$)");
  static const Pattern shared_file(
      R"(^(?:tox\.ini|setup\.(?:cfg|py)|pyproject\.toml|(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|test))?\.txt)$)");
  return !project.matching(own_file).empty() ||
         std::ranges::any_of(project.matching(shared_file),
                             [&](const std::string& name) { return contains(project.text(name), "pytest"); });
}

/// Empty unless unittest would find all the tests in sight.
std::optional<std::string> unittest_command(const Project& project) {
  static const Pattern needs_pytest(R"((?m)pytest|^(?:async )?def test|^class Test\w*(?:\(\))?:)");
  const auto files = python_test_files(project);
  if (files.empty() || names_pytest(project)) return std::nullopt;
  bool imports_unittest = false;
  std::set<std::string> starts;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto& file = files[index];
    const auto folder = file.substr(0, file.find('/') + 1);
    if (!file.starts_with(folder + "test")) return std::nullopt;
    // Discovery enters a folder only if it is a package.
    starts.insert(project.has(folder + "__init__.py") ? "" : folder);
    if (index >= kMaxFilesRead) continue;
    const auto text = project.text(file);
    if (needs_pytest.find(text)) return std::nullopt;
    imports_unittest = imports_unittest || contains(text, "unittest");
  }
  if (!imports_unittest || starts.size() > 1) return std::nullopt;
  const auto& start = *starts.begin();
  return "python3 -m unittest" + (start.empty() ? "" : " discover -s " + start.substr(0, start.size() - 1));
}

/// There are test files, or pytest is named; settings alone may be a linter's.
bool shows_python_tests(const Project& project) {
  return !python_test_files(project).empty() || names_pytest(project);
}

std::optional<TestRunner> by_python_tests(const Project& project) {
  if (const auto unittest = unittest_command(project)) return TestRunner{"unittest", *unittest};
  if (!shows_python_tests(project)) return std::nullopt;
  // With no settings, only `-m` lets tests import from the top folder.
  return TestRunner{"pytest", "python3 -m pytest -q"};
}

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

std::optional<TestRunner> by_python_settings(const Project& project) {
  constexpr std::array kSettings{"pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml"};
  if (std::ranges::none_of(kSettings, [&](const char* name) { return project.has(name); }))
    return std::nullopt;
  // Settings that only configure a linter give way to a build that has tests.
  if (by_tested_build(project) && !shows_python_tests(project)) return std::nullopt;
  const auto unittest = unittest_command(project);
  if (!unittest) return TestRunner{"pytest", "pytest -q"};
  // pytest runs unittest's tests too, and finds those in deeper folders.
  return TestRunner{"pytest", "if command -v pytest >/dev/null; then pytest -q; else " + *unittest + "; fi"};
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
constexpr std::array kRules{by_language,     by_test_script,      by_python_settings, by_test_target,
                            by_tested_build, by_javascript_tests, by_python_tests,    by_other_target,
                            by_cmake,        by_package};

}  // namespace

std::optional<TestRunner> detect_test_runner(const std::set<std::string>& names,
                                             const std::function<std::string(const std::string&)>& read) {
  for (const auto rule : kRules) {
    if (auto runner = rule({names, read})) return runner;
  }
  return std::nullopt;
}

}  // namespace sandbox

#include "project/results/test_report/runner.hpp"

#include <vector>

#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/results/test_report/detection/project.hpp"

namespace sandbox {
namespace {

using test_report::contains;
using test_report::Pattern;
using test_report::Project;

std::optional<TestRunner> by_python(const Project& project) {
  if (auto script = test_report::by_python_script(project)) return script;
  const auto runner = test_report::by_python_settings(project);
  return runner ? runner : test_report::by_python_tests(project);
}

/// Such a crate is tested from the language that loads it, and often cannot link a test of its own.
std::optional<TestRunner> by_rust_extension(const Project& project) {
  static const Pattern gemspec(R"(^[^/]*\.gemspec$)");
  if (!project.has("Cargo.toml")) return std::nullopt;
  if (test_report::builds_python_extension(project)) return by_python(project);
  if (test_report::builds_node_addon(project)) return test_report::by_test_script(project);
  return project.matching(gemspec).empty() ? std::nullopt : test_report::by_ruby_tests(project);
}

std::optional<TestRunner> by_cargo(const Project& project) {
  if (!project.has("Cargo.toml")) return std::nullopt;
  // Otherwise only the root package or the default members are tested.
  static const Pattern workspace(R"((?m)^(?:\xef\xbb\xbf)?\s*\[\s*workspace\s*[\].])");
  const bool has_members = workspace.find(project.text("Cargo.toml")).has_value();
  return TestRunner{"cargo",
                    has_members ? "cargo test --workspace --no-fail-fast" : "cargo test --no-fail-fast"};
}

/// `./...` stops at each module's edge, so a workspace's modules are named one by one.
std::optional<TestRunner> by_go(const Project& project) {
  static const Pattern block(R"(^(?:\xef\xbb\xbf)?(\w+)\s*\(\s*(?://.*)?$)");
  static const Pattern folder(R"re(^(?:\xef\xbb\xbf)?(use\s+)?(?:"([^"]+)"|([^\s"()]+))\s*(?://.*)?$)re");
  std::vector<std::string> words{"go", "test"};
  const auto text = project.text("go.work");
  bool in_uses = false;
  for (const auto untrimmed : split(text, '\n')) {
    const auto line = trim(untrimmed);
    const auto opened = block.find(line);
    if (opened || line.starts_with(')')) in_uses = opened && opened[1] == "use";
    const auto found = opened || line.starts_with("//") ? std::nullopt : folder.find(line);
    if (!found || in_uses != found[1].empty()) continue;
    std::string path(found[2].empty() ? found[3] : found[2]);
    if (!path.starts_with('.') && !path.starts_with('/')) path.insert(0, "./");
    words.push_back(path + (path.ends_with('/') ? "..." : "/..."));
  }
  if (words.size() > 2) return TestRunner{"go", quote_command(words)};
  return project.has("go.mod") ? std::optional(TestRunner{"go", "go test ./..."}) : std::nullopt;
}

/// A Python or Ruby project may keep a `package.json` for its assets or linters.
std::optional<TestRunner> by_main_language(const Project& project) {
  auto script = test_report::by_test_script(project);
  if (script && !test_report::is_package_json_incidental(project)) return script;
  if (test_report::is_tested_python_project(project)) return by_python(project);
  const auto ruby = test_report::by_ruby_project(project);
  return ruby ? ruby : script;
}

/// Through a shell, since a wrapper that was committed on Windows is not executable. With CRLF, none can run
/// it.
std::string wrapper_or(const Project& project, const std::string& wrapper, const std::string& program) {
  const auto text = project.text(wrapper);
  const auto first_line = std::string_view(text).substr(0, text.find('\n'));
  if (!project.has(wrapper) || first_line.ends_with('\r')) return program;
  return (contains(first_line, "bash") ? "bash ./" : "sh ./") + wrapper;
}

std::optional<TestRunner> by_tested_build(const Project& project) {
  if (project.has("pom.xml")) return TestRunner{"maven", wrapper_or(project, "mvnw", "mvn") + " -B test"};
  static const Pattern gradle_file(R"(^(?:build|settings)\.gradle(?:\.kts)?$)");
  if (!project.matching(gradle_file).empty()) {
    // Without `cleanTest`, a second run is up to date and writes no reports to count.
    return TestRunner{
        "gradle", wrapper_or(project, "gradlew", "gradle") + " cleanTest test --continue --console=plain"};
  }
  return test_report::by_native_suite(project);
}

/// Its tests lie in its applications' folders, out of sight.
std::optional<TestRunner> by_django_site(const Project& project) {
  return project.has("manage.py") ? test_report::by_python_script(project) : std::nullopt;
}

/// Settings that only configure a linter give way to a build that has tests.
std::optional<TestRunner> by_python_project(const Project& project) {
  auto runner = test_report::by_python_settings(project);
  if (runner && by_tested_build(project) && !test_report::shows_python_tests(project)) return std::nullopt;
  return runner;
}

/// A Makefile that installs packages or starts a container cannot test with no network.
std::optional<TestRunner> by_python_despite_makefile(const Project& project) {
  static const Pattern needs_network(R"((?m)^\t[^#\n]*(?:\binstall -\w*[re]\b|\b(?:tox|nox|uv|docker)\b))");
  const bool is_in_the_way =
      project.has("requirements.txt") && needs_network.find(test_report::read_makefile(project).value_or(""));
  return is_in_the_way ? test_report::by_python_tests(project) : std::nullopt;
}

/// What a project declares comes first, then what its files suggest, then what may not work.
constexpr std::array kRules{by_rust_extension,
                            by_cargo,
                            by_go,
                            by_main_language,
                            by_django_site,
                            by_python_project,
                            by_python_despite_makefile,
                            test_report::by_test_target,
                            by_tested_build,
                            test_report::by_javascript_tests,
                            test_report::by_python_tests,
                            test_report::by_ruby_tests,
                            test_report::by_other_target,
                            test_report::by_cmake,
                            test_report::by_meson,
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

#include <algorithm>

#include <fmt/format.h>

#include "project/results/test_report/detection/project.hpp"

namespace sandbox::test_report {
namespace {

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

}  // namespace

bool shows_python_tests(const Project& project) {
  return !python_test_files(project).empty() || names_pytest(project);
}

bool is_tested_python_project(const Project& project) {
  static const Pattern own_file(R"(^(?:setup\.py|Pipfile)$)");
  static const Pattern settings(R"(^(?:pyproject\.toml|setup\.cfg)$)");
  static const Pattern package(R"((?m)^(?:\xef\xbb\xbf)?\s*\[(?:project|tool\.poetry|metadata)\])");
  return (!project.matching(own_file).empty() || project.any_has(settings, package)) &&
         shows_python_tests(project);
}

bool builds_python_extension(const Project& project) {
  static const Pattern manifest(R"(^(?:pyproject\.toml|setup\.py|Cargo\.toml)$)");
  static const Pattern binding(R"((?m)^[^#\n]*\b(?:maturin|setuptools[-_]rust|pyo3)\b)");
  return is_tested_python_project(project) && project.any_has(manifest, binding);
}

std::optional<TestRunner> by_python_script(const Project& project) {
  static const Pattern script(R"(^(?:tests/)?runtests\.py$)");
  static const Pattern settings(R"(^tests?/(?:test_)?settings\.py$)");
  if (names_pytest(project)) return std::nullopt;
  if (const auto scripts = project.matching(script);
      !scripts.empty() && !contains(project.text(scripts.front()), "pytest"))
    return TestRunner{"unittest", "python3 " + scripts.front()};
  if (contains(project.text("manage.py"), "django"))
    return TestRunner{"unittest", "python3 manage.py test --noinput"};
  for (auto name : project.matching(settings)) {
    if (!contains(project.text(name), "INSTALLED_APPS")) continue;
    const auto folder = name.substr(0, name.find('/'));
    name.resize(name.rfind('.'));
    std::ranges::replace(name, '/', '.');
    return TestRunner{"unittest",
                      fmt::format("python3 -m django test --noinput --settings {} {}", name, folder)};
  }
  return std::nullopt;
}

std::optional<TestRunner> by_python_settings(const Project& project) {
  constexpr std::array kSettings{"pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml"};
  if (std::ranges::none_of(kSettings, [&](const char* name) { return project.has(name); }))
    return std::nullopt;
  const auto unittest = unittest_command(project);
  if (!unittest) return TestRunner{"pytest", "pytest -q"};
  // pytest runs unittest's tests too, and finds those in deeper folders.
  return TestRunner{"pytest", "if command -v pytest >/dev/null; then pytest -q; else " + *unittest + "; fi"};
}

std::optional<TestRunner> by_python_tests(const Project& project) {
  if (const auto unittest = unittest_command(project)) return TestRunner{"unittest", *unittest};
  if (!shows_python_tests(project)) return std::nullopt;
  // With no settings, only `-m` lets tests import from the top folder.
  return TestRunner{"pytest", "python3 -m pytest -q"};
}

}  // namespace sandbox::test_report

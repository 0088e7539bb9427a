#include "core/base/text.hpp"
#include "project/results/test_report/command/default_command.hpp"
#include "project/results/test_report/command/test_command.hpp"
#include "tests/support/catch.hpp"

namespace sandbox::test_report {
namespace {

constexpr auto kScripts =
    R"({"scripts": {"test": "tsc && npm run unit && mocha spec", "unit": "jest src", "soft": "./check || true",
                    "loop": "npm run loop"}})";

/// The runners, with a `?` for whatever else may start one.
std::string runners_of(std::string_view text) {
  auto command = read_test_command(text, kScripts);
  if (command.is_opaque) command.runners.emplace_back("?");
  return join(command.runners, " ");
}

std::string default_after(const std::vector<EarlierRun>& earlier,
                          const std::optional<std::string>& detected) {
  return choose_default_command(earlier, detected, "").value_or(EarlierRun{"detected"}).command;
}

TEST_CASE("a command's runners are found behind launchers, paths, operators and scripts") {
  CHECK(runners_of("A=1 timeout 60 .venv/bin/python -B -m pytest -q 2>&1 | tee log") == "pytest");
  CHECK(runners_of("(cd a && go test $(go list ./... | grep x)) &&\n uv run pytest # cargo test") ==
        "go pytest");
  CHECK(runners_of("npx --no vitest run; node --import tsx --test") == "vitest node:test");
  CHECK(runners_of("echo 'pytest; jest'; pytest --version").empty());
  CHECK(runners_of("bundle exec rspec && bun test && yarn ava") == "rspec bun ava");
  CHECK(runners_of("meson setup build && meson compile -C build && meson test -C build") == "meson");
  CHECK(runners_of("npm test") == "jest mocha");
  for (const auto* opaque : {"make test", "npm test --workspaces", "cd a && npm test", "npm run loop",
                             "node a.js", "cat <<E\npytest\nE", "cmake --build b --target test"}) {
    INFO(opaque);
    CHECK(runners_of(opaque) == "?");
  }
}

TEST_CASE("a runner in a branch need not report") {
  for (const auto* text :
       {"if command -v pytest; then pytest; else python3 -m unittest; fi", "true || pytest"}) {
    CHECK(read_test_command(text).required_runners.empty());
  }
}

TEST_CASE("an exit code is hidden only after a step that does not report for itself") {
  for (const auto* text : {"a && b || true", "make test; echo done", "./t || exit 0", "npm run soft",
                           "sh -c '(a && b) | tee log'", "./test-b.sh; pytest"}) {
    INFO(text);
    CHECK(read_test_command(text, kScripts).hides_exit_code);
  }
  for (const auto* text :
       {"make clean || true; make test", "pytest || true", "./t | tee log", "./t && echo ok",
        "./t; rc=$?; rm x; exit $rc", "set -eu; ./t; echo ok", "./t || exit 1", "./t;\n",
        "./t || { echo no; exit 1; }", "if a; then b; else c; fi", "./build; pytest",
        "sh -c 'tape t | tap-spec'", "bash -c 'set -o pipefail; ./t | tee log'"}) {
    INFO(text);
    CHECK_FALSE(read_test_command(text).hides_exit_code);
  }
}

TEST_CASE("a filter is known in each of its spellings") {
  for (const auto* text : {"pytest -kfast", "pytest --ignore-glob='*slow*'",
                           "PYTEST_ADDOPTS='-k fast' pytest", "rspec -e tax", "rake test TEST=a.rb",
                           "rails test -n /tax/", "meson test --suite fast", "./t --gtest_filter=Tax.*"}) {
    INFO(text);
    CHECK(read_test_command(text).filters_tests);
  }
}

TEST_CASE("the command that counted the most becomes the default") {
  CHECK(default_after({{"./one", 1}, {"./all", 9}, {"make test", 0}}, "make test") == "./all");
  CHECK(default_after({{"./new", 9}, {"./old", 9}}, {}) == "./new");
  CHECK(default_after({{"PYTHONPATH=src pytest -n 2 tests", 9}}, "pytest -q") ==
        "PYTHONPATH=src pytest -n 2 tests");
  CHECK(default_after({{"./some", 3}, {"make test", 9}}, "make test") == "detected");
  CHECK(default_after({{"./broken", 0}}, "make test") == "detected");
}

TEST_CASE("a command that ran a part of the suite, or that edits, does not become the default") {
  for (const auto* part :
       {"pytest tests/test_a.py", "pytest tests/unit", "pytest -k tax", "pytest a.py::b", "pytest -m fast",
        "cd a && pytest", "git stash && pytest", "pip install a==1 && pytest", "echo x >a.py; pytest"}) {
    INFO(part);
    CHECK(default_after({{part, 3}}, "pytest -q") == "detected");
    CHECK(default_after({{part, 3}, {"pytest -q", 0}}, "pytest -q") == "detected");
  }
  CHECK(default_after({{"./quick", 3}}, "pytest -q") == "detected");
  CHECK(default_after({{"go test -run Tax ./...", 1}, {"go test ./tax", 3}}, "go test ./...") == "detected");
  CHECK(default_after({{"go test", 1}}, "go test ./...") == "detected");
  CHECK(default_after({{"python -m pytest -k tax", 1}}, {}) == "detected");
}

}  // namespace
}  // namespace sandbox::test_report

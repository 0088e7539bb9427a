#include "project/results/test_report/runner.hpp"

#include <map>
#include <vector>

#include "tests/support/catch.hpp"

namespace sandbox {
namespace {

using Files = std::map<std::string, std::string>;

constexpr auto kScript = R"({"scripts": {"test": "jest"}})";
constexpr auto kUnittest = "import unittest\nclass Cart(unittest.TestCase):\n  def test_it(self): pass\n";
constexpr auto kPytest = "def test_it(): pass\n";

std::optional<TestRunner> detect(const Files& files) {
  std::set<std::string> names;
  for (const auto& file : files) names.insert(file.first);
  return detect_test_runner(names, [&](const std::string& name) { return files.at(name); });
}

std::string command(const Files& files) { return detect(files).value_or(TestRunner{"", "none"}).command; }

TEST_CASE("the first marker in the table picks the test runner") {
  struct Marker {
    const char* name;
    const char* text;
    TestRunner runner;
  };
  const std::vector<Marker> last_to_first{
      {"test_cart.py", kUnittest, {"unittest", "python3 -m unittest"}},
      {"conftest.py", "", {"pytest", "python3 -m pytest -q"}},
      {"cart.test.js", "require('node:test')", {"node:test", "node --test"}},
      {"CMakeLists.txt",
       "include(CTest)",
       {"ctest", "cmake -B build && cmake --build build && cd build && ctest --output-on-failure"}},
      {"build.gradle.kts", "", {"gradle", "gradle cleanTest test --continue --console=plain"}},
      {"pom.xml", "", {"maven", "mvn -B test"}},
      {"Makefile", "test:\n\tctest\n", {"make", "make test"}},
      {"pyproject.toml", "", {"pytest", "pytest -q"}},
      {"package.json", kScript, {"npm", "npm test"}},
      {"go.mod", "", {"go", "go test ./..."}},
      {"Cargo.toml", "", {"cargo", "cargo test --no-fail-fast"}}};
  Files files{{"README.md", ""}, {"package-lock.json", ""}};
  CHECK_FALSE(detect(files));
  for (const auto& [name, text, expected] : last_to_first) {
    files[name] = text;
    const auto runner = detect(files);
    REQUIRE(runner);
    CHECK(runner->framework == expected.framework);
    CHECK(runner->command == expected.command);
  }
}

TEST_CASE("each of pytest's settings files is a marker") {
  for (const auto* marker : {"pytest.ini", "tox.ini", "setup.cfg"})
    CHECK(command({{marker, ""}}) == "pytest -q");
}

TEST_CASE("a linter's settings do not make a Python project") {
  CHECK(command({{"pyproject.toml", "[tool.ruff]"}, {"pom.xml", ""}}) == "mvn -B test");
  CHECK(command({{"pyproject.toml", "[tool.pytest.ini_options]"}, {"pom.xml", ""}}) == "pytest -q");
}

TEST_CASE("unittest is picked only where it would find every test") {
  CHECK(command({{"tests/test_a.py", kUnittest}}) == "python3 -m unittest discover -s tests");
  CHECK(command({{"tests/test_a.py", kUnittest}, {"tests/__init__.py", ""}}) == "python3 -m unittest");
  for (const auto& other : Files{{"test_b.py", kPytest},
                                 {"b_test.py", kUnittest},
                                 {"test/test_b.py", kUnittest},
                                 {"requirements-dev.txt", "pytest==8"}}) {
    INFO(other.first);
    CHECK(command({{"test_a.py", kUnittest}, other}) == "python3 -m pytest -q");
  }
  CHECK(command({{"test_a.py", kUnittest}, {"pyproject.toml", ""}}) ==
        "if command -v pytest >/dev/null; then pytest -q; else python3 -m unittest; fi");
}

TEST_CASE("a build's own wrapper outranks the installed tool") {
  CHECK(command({{"pom.xml", ""}, {"mvnw", ""}}) == "sh ./mvnw -B test");
  CHECK(command({{"settings.gradle", ""}, {"gradlew", ""}}).starts_with("sh ./gradlew "));
}

TEST_CASE("a Makefile counts only if it may have a target that tests") {
  for (const auto* text :
       {"all:\ntest: all\n", "lint test::\n", "test :\r\n", "test:", "include rules.mk\n", ""}) {
    INFO(text);
    CHECK(command({{"Makefile", text}}) == "make test");
  }
  for (const auto* text :
       {"all: test.o\n", "# test:\n", "test := 1\n", "test.o: a\n", "all:\n\techo test: a\n"}) {
    INFO(text);
    CHECK(command({{"Makefile", text}}) == "none");
    CHECK(command({{"Makefile", text}, {"test_a.py", kUnittest}}) == "python3 -m unittest");
  }
  CHECK(command({{"GNUmakefile", "check:\n"}, {"Makefile", "test:\n"}}) == "make check");
}

TEST_CASE("CTest's suites outrank a make target that does not start them") {
  const Files::value_type demo{"Makefile", "test: demo\n\t./demo\n"};
  CHECK(command({demo, {"CMakeLists.txt", "enable_testing()"}}).starts_with("cmake "));
  CHECK(command({demo, {"CMakeLists.txt", ""}, {"tests/CMakeLists.txt", "add_test(a a)"}})
            .starts_with("cmake "));
  CHECK(command({demo, {"CMakeLists.txt", "project(a)"}}) == "make test");
}

TEST_CASE("a Cargo workspace is tested whole, unless it names its default members") {
  CHECK(command({{"Cargo.toml", "[package]\n[workspace]\n"}}) == "cargo test --workspace --no-fail-fast");
  CHECK(command({{"Cargo.toml", "[workspace]\ndefault-members = []\n"}}) == "cargo test --no-fail-fast");
}

TEST_CASE("a CMake project that enables no tests comes after test files") {
  CHECK(command({{"CMakeLists.txt", "# enable_testing()"}, {"test_a.py", kUnittest}}) ==
        "python3 -m unittest");
  CHECK(command({{"CMakeLists.txt", "add_subdirectory(tests)"}}).starts_with("cmake "));
}

TEST_CASE("a package.json with no real test script gives way to another runner") {
  for (const auto* manifest :
       {"{}", R"({"scripts": {"test": " "}})", R"({"config": {"test": "a"}, "scripts": 1})",
        R"({"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}})"}) {
    INFO(manifest);
    CHECK(command({{"package.json", manifest}, {"pytest.ini", ""}}) == "pytest -q");
    CHECK(command({{"package.json", manifest}}) == "npm test");
  }
  CHECK(command({{"package.json", "\xff not JSON"}, {"pytest.ini", ""}}) == "npm test");
  CHECK(command({{"package.json", std::string(500'000, '[')}}) == "npm test");
}

TEST_CASE("with no test script, dependencies and workspaces pick the command") {
  CHECK(command({{"package.json", R"({"devDependencies": {"vitest": "4"}})"}}) == "npx --no vitest run");
  const Files::value_type workspaces{"package.json", R"({"workspaces": ["packages/*"]})"};
  CHECK(command({workspaces}) == "npm test --workspaces --if-present");
  CHECK(command({{"package.json", R"({"workspaces": ["a"], "devDependencies": {"vitest": "2"}})"}}) ==
        "npm test --workspaces --if-present");
  CHECK(command({workspaces, {"yarn.lock", ""}}) == "yarn workspaces run test");
  CHECK(command({workspaces, {"yarn.lock", ""}, {".yarnrc.yml", ""}}) ==
        "yarn workspaces foreach --all run test");
  CHECK(command({{"package.json", "{}"}, {"pnpm-workspace.yaml", "packages:\n  - a\n"}}) ==
        "pnpm -r --no-bail --if-present run test");
}

TEST_CASE("a lockfile picks the package manager") {
  CHECK(command({{"package.json", kScript}, {"pnpm-lock.yaml", ""}}) == "pnpm test");
  CHECK(command({{"package.json", kScript}, {"yarn.lock", ""}}) == "yarn test");
  CHECK(command({{"package.json", "{}"}, {"bun.lock", ""}}) == "bun test");
  CHECK(command({{"package.json", kScript}, {"bun.lockb", ""}}) == "bun run test");
}

TEST_CASE("a known packageManager outranks a lockfile") {
  const auto beside_yarn = [](const char* manifest) {
    return command({{"package.json", manifest}, {"yarn.lock", ""}});
  };
  CHECK(beside_yarn("\xef\xbb\xbf{\"packageManager\" :\r\n \"pnpm@9.1.0\"}") == "pnpm test");
  CHECK(beside_yarn(R"({"packageManager": "npm@10.8.2"})") == "npm test");
  CHECK(beside_yarn(R"({"packageManager": "pnpm-fork@1"})") == "yarn test");
  CHECK(beside_yarn("\xff not JSON") == "yarn test");
}

}  // namespace
}  // namespace sandbox

#include "project/results/test_report/runner.hpp"

#include <map>
#include <vector>

#include "project/results/test_report/command/test_command.hpp"
#include "project/results/test_report/configure_commands.hpp"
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
       {"ctest",
        R"sh(cmake -B build && cmake --build build -j "$(nproc)" && cd build && ctest --output-on-failure)sh"}},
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

TEST_CASE("a project that does not name pytest runs its own script, or Django's runner") {
  const Files package{{"setup.py", ""}, {"tox.ini", ""}, {"tests/test_a.py", ""}};
  const auto with = [&](Files files) {
    files.insert(package.begin(), package.end());
    return command(files);
  };
  CHECK(with({{"runtests.py", ""}}) == "python3 runtests.py");
  CHECK(with({{"tests/settings.py", "INSTALLED_APPS = []"}}) ==
        "python3 -m django test --noinput --settings tests.settings tests");
  CHECK(with({{"manage.py", "import django"}, {"conftest.py", ""}}) == "pytest -q");
  CHECK(command({{"manage.py", "import django"}, {"setup.cfg", ""}}) == "python3 manage.py test --noinput");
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

TEST_CASE("a Cargo workspace is tested whole") {
  CHECK(command({{"Cargo.toml", "[package]\n[workspace]\n"}}) == "cargo test --workspace --no-fail-fast");
  CHECK(command({{"Cargo.toml", "[workspace]\ndefault-members = []\n"}}) ==
        "cargo test --workspace --no-fail-fast");
  CHECK(command({{"Cargo.toml", "[package]\nedition.workspace = true\n"}}) == "cargo test --no-fail-fast");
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

TEST_CASE("Bun's runner and AVA are found with no test script") {
  CHECK(command({{"package.json", R"({"devDependencies": {"ava": "7"}})"}}) == "npx --no ava");
  CHECK(command({{"test/cart.test.ts", "import { test } from 'bun:test';"}}) == "bun test");
}

TEST_CASE("a wrapper gets the shell that it names, and one with CRLF is passed over") {
  CHECK(command({{"build.gradle", ""}, {"gradlew", "#!/usr/bin/env bash\n"}}).starts_with("bash ./gradlew "));
  CHECK(command({{"pom.xml", ""}, {"mvnw", "#!/bin/sh\r\n"}}) == "mvn -B test");
}

TEST_CASE("a Go workspace's modules are all tested") {
  const auto* work =
      "\xef\xbb\xbfgo 1.22\r\n\r\nuse (\r\n\t.\r\n\t./cart // ours\r\n\t// ./old\r\n\t\"./a $b\"\r\n)\r\n"
      "replace (\r\n\ta.test/a => ./a\r\n)\r\nuse till/\r\n";
  CHECK(command({{"go.work", work}}) == "go test ./... ./cart/... './a $b/...' ./till/...");
  CHECK(command({{"go.work", "go 1.22\n"}, {"go.mod", ""}}) == "go test ./...");
}

TEST_CASE("a Rust extension is tested from the language that loads it") {
  const Files::value_type crate{"Cargo.toml", "[package]\n"};
  const Files::value_type maturin{"pyproject.toml", "[build-system]\nrequires = ['maturin']\n[project]\n"};
  const Files::value_type tests{"tests/test_cart.py", kPytest};
  CHECK(command({crate, maturin, tests}) == "pytest -q");
  CHECK(command({crate, maturin}).starts_with("cargo "));
  CHECK(command({crate, {"pyproject.toml", "[project]\n"}, tests}).starts_with("cargo "));
  CHECK(command({crate, {"package.json", R"({"napi": {}, "scripts": {"test": "ava"}})"}}) == "npm test");
  CHECK(command({crate, {"package.json", kScript}, {"Makefile", "test:\n"}}).starts_with("cargo "));
  CHECK(command({crate, {"cart.gemspec", ""}, {".rspec", ""}}) == "rspec");
}

TEST_CASE("a package.json or a Makefile that only serves a project gives way to its own runner") {
  const Files::value_type python{"pyproject.toml", "[project]\n"};
  const Files::value_type tests{"tests/test_cart.py", kPytest};
  const Files::value_type assets{"package.json", kScript};
  CHECK(command({python, tests, assets}) == "pytest -q");
  CHECK(command({{"Gemfile", ""}, {".rspec", ""}, assets, {"Makefile", "test:\n"}}) == "bundle exec rspec");
  CHECK(command({{"setup.py", ""}, tests, {"Makefile", "test:\n\ttox\n"}}) == "python3 -m pytest -q");
  CHECK(command(
            {{"requirements.txt", ""}, tests, {"Makefile", "test:\n\tpip install -r requirements.txt\n"}}) ==
        "python3 -m pytest -q");
  CHECK(command({{"requirements.txt", ""}, tests, {"Makefile", "test:\n\tpytest\n"}}) == "make test");
  CHECK(command({python, assets}) == "npm test");
  CHECK(command({python, tests, assets, {"tests/cart.test.js", ""}}) == "npm test");
  for (const auto* manifest : {R"({"exports": "./a.js", "scripts": {"test": "jest"}})",
                               R"({"scripts": {"test": "jest && pytest"}})"}) {
    CHECK(command({python, tests, {"package.json", manifest}}) == "npm test");
  }
}

TEST_CASE("RSpec is found by its settings, its specs or its gem") {
  CHECK(command({{".rspec", ""}}) == "rspec");
  CHECK(command({{"spec/cart_spec.rb", ""}, {"Gemfile", ""}}) == "bundle exec rspec");
  CHECK(command({{"Gemfile", "gem 'rspec-rails'\r\n"}}) == "bundle exec rspec");
  CHECK(command({{"Gemfile", "gem 'jekyll'\n# gem 'rspec'\n"}}) == "none");
}

TEST_CASE("Minitest runs through Rails or Rake where it can") {
  const Files::value_type tests{"test/test_helper.rb", ""};
  const Files::value_type rake{"Gemfile", "gem 'rake'\n"};
  for (const auto* task : {"Rake::TestTask.new do |t|\r\n", "Minitest::TestTask.create\r\n",
                           "Rake::TestTask.new(:unit)\nRake::TestTask.new(:test)\n"}) {
    CHECK(command({tests, rake, {"Rakefile", task}}) == "bundle exec rake test");
  }
  const Files::value_type rakefile{"Rakefile", "Rake::TestTask.new(:units)\n"};
  CHECK(command({rakefile}) == "rake units");
  CHECK(command({tests, rakefile, {"Gemfile", ""}}).starts_with("bundle exec ruby -Ilib -Itest -e "));
  CHECK(
      command({{"spec/spec_helper.rb", "require 'minitest/autorun'"}}).starts_with("ruby -Ilib -Ispec -e "));
  CHECK(command({tests, {"config.ru", ""}, {"Gemfile", "gem \"rails\""}}) == "bundle exec rails test");
  CHECK(command({tests, rake, rakefile, {".rspec", ""}}) == "bundle exec rspec && bundle exec rake units");
}

TEST_CASE("CMake's switch for the project's own tests is turned on, and no other") {
  const auto configure = [](const std::string& text) {
    return test_report::cmake_configure_command("project(My-Cart CXX)\r\n" + text);
  };
  for (const std::string name :
       {"BUILD_TESTING", "CART_BUILD_TESTS", "MY_CART_TEST", "MC_BuildTests", "WITH_UNIT_TESTS"}) {
    CHECK(configure("OPTION ( " + name + " \"Build # the (tests)\"\r\n  OFF)") ==
          "cmake -B build -D" + name + "=ON");
  }
  CHECK(configure("option(${PROJECT_NAME}_TESTS \"\")") == "cmake -B build -DMy-Cart_TESTS=ON");
  CHECK(configure("set(OTHER_BUILD_TESTS OFF CACHE BOOL \"\" FORCE)") == "cmake -B build");
  CHECK(configure("set(BUILD_TESTS OFF CACHE BOOL \"\")") == "cmake -B build -DBUILD_TESTS=ON");
  for (const auto* text :
       {"option(BUILD_TESTS \"\" ON)", "# option(BUILD_TESTS \"\" OFF)", "option(NO_BUILD_TESTS \"\")",
        "option(CART_CUDA_TESTS \"\")", "option(CART_BUILD_FUZZ_TESTS \"\")", "set(TESTS \"a.c\")"}) {
    INFO(text);
    CHECK(configure(text) == "cmake -B build");
  }
}

TEST_CASE("Meson is configured with its tests, and built, before it tests") {
  CHECK(
      command({{"meson.build", "subdir('tests')"},
               {"pyproject.toml", "[tool.ruff]"},
               {"meson_options.txt",
                "option('docs', type: 'boolean', value: false)\n"
                "option('tests', description: 'All (of) them',\n type : 'feature', value : 'disabled')"}}) ==
      "meson setup build -Dtests=enabled && meson compile -C build && meson test -C build --print-errorlogs");
  CHECK(test_report::meson_configure_command("option('build-tests', type: 'boolean', value: false)") ==
        "meson setup build -Dbuild-tests=true");
  CHECK(test_report::meson_configure_command("option('tests', type: 'boolean')") == "meson setup build");
}

TEST_CASE("an autotools project has the same command before and after it is configured") {
  Files files{{"configure.ac", ""}, {"Makefile.am", ""}};
  const auto fresh = command(files);
  CHECK(fresh ==
        "(test -f configure || autoreconf -fi) && (test -f Makefile || sh ./configure) && "
        "make -j \"$(nproc)\" && make -k check VERBOSE=1");
  CHECK_FALSE(test_report::read_test_command(fresh).hides_exit_code);
  files.insert({{"configure", ""}, {"Makefile", "test: check\ncheck:\n"}});
  CHECK(command(files) == fresh);
  CHECK(command({{"configure", ""}, {"Makefile.in", "test:\n"}}).ends_with(" && make -k test"));
}

TEST_CASE("a Makefile that compiles builds first, unless that would test or do more") {
  const auto with_tests = [](const std::string& rules) {
    return command({{"Makefile", "CFLAGS := -O2\n" + rules + "test:\n\t./run\n"}});
  };
  CHECK(with_tests("help:\nall: cart.o\r\n") == "make all && make test");
  CHECK(with_tests("cart: cart.o\n") == "make && make test");
  for (const auto* rules :
       {"all: cart.o test\n", "help:\ncart: cart.o\n", "all: cart.o\ntest: all\n", "all: docs\n"}) {
    INFO(rules);
    CHECK(with_tests(rules) == "make test");
  }
}

}  // namespace
}  // namespace sandbox

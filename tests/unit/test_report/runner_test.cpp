#include "core/test_report/runner.hpp"

#include <vector>

#include "tests/support/catch.hpp"

namespace sandbox {
namespace {

std::optional<TestRunner> detect(const std::set<std::string>& names, const std::string& manifest = "{}") {
  return detect_test_runner(names, [&](const std::string& name) {
    CHECK(name == "package.json");
    return manifest;
  });
}

TEST_CASE("the first marker in the table picks the test runner") {
  const std::vector<std::pair<std::string, TestRunner>> last_to_first{
      {"Makefile", {"make", "make test"}},
      {"pyproject.toml", {"pytest", "pytest -q"}},
      {"package.json", {"npm", "npm test"}},
      {"go.mod", {"go", "go test ./..."}},
      {"Cargo.toml", {"cargo", "cargo test"}}};
  std::set<std::string> names{"README.md", "package-lock.json"};
  CHECK_FALSE(detect(names));
  for (const auto& [marker, expected] : last_to_first) {
    names.insert(marker);
    const auto runner = detect(names);
    REQUIRE(runner);
    CHECK(runner->framework == expected.framework);
    CHECK(runner->command == expected.command);
  }
}

TEST_CASE("each of pytest's settings files is a marker") {
  for (const auto* marker : {"pytest.ini", "tox.ini", "setup.cfg"}) {
    CHECK(detect({marker}).value().framework == "pytest");
  }
}

TEST_CASE("a lockfile picks the package manager") {
  CHECK(detect({"package.json", "pnpm-lock.yaml"}).value().command == "pnpm test");
  CHECK(detect({"package.json", "yarn.lock"}).value().command == "yarn test");
  CHECK(detect({"package.json", "bun.lock"}).value().command == "bun test");
  CHECK(detect({"package.json", "bun.lockb"}, R"({"scripts": {"test": "jest"}})").value().command ==
        "bun run test");
}

TEST_CASE("a known packageManager outranks a lockfile") {
  const std::set<std::string> names{"package.json", "yarn.lock"};
  CHECK(detect(names, "{\"packageManager\" :\r\n \"pnpm@9.1.0\"}").value().command == "pnpm test");
  CHECK(detect(names, R"({"packageManager": "npm@10.8.2"})").value().command == "npm test");
  CHECK(detect(names, R"({"packageManager": "pnpm-fork@1"})").value().command == "yarn test");
  CHECK(detect(names, "\xff not JSON").value().command == "yarn test");
}

}  // namespace
}  // namespace sandbox

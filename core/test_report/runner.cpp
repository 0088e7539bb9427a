#include "core/test_report/runner.hpp"

#include "core/test_report/pattern.hpp"

namespace sandbox {
namespace {

using test_report::Pattern;

std::string package_manager(const std::set<std::string>& names, const std::string& manifest) {
  static const Pattern declared(R"("packageManager"\s*:\s*"(npm|pnpm|yarn|bun)[@"])");
  if (const auto found = declared.find(manifest)) return std::string((*found)[1]);
  if (names.contains("pnpm-lock.yaml")) return "pnpm";
  if (names.contains("yarn.lock")) return "yarn";
  if (names.contains("bun.lock") || names.contains("bun.lockb")) return "bun";
  return "npm";
}

std::string package_test_command(const std::set<std::string>& names, const std::string& manifest) {
  static const Pattern test_script(R"("test"\s*:\s*")");
  const auto manager = package_manager(names, manifest);
  // `bun test` is Bun's own runner, which ignores the project's script.
  return manager == "bun" && test_script.find(manifest) ? "bun run test" : manager + " test";
}

}  // namespace

std::optional<TestRunner> detect_test_runner(const std::set<std::string>& names,
                                             const std::function<std::string(const std::string&)>& read) {
  if (names.contains("Cargo.toml")) return TestRunner{"cargo", "cargo test"};
  if (names.contains("go.mod")) return TestRunner{"go", "go test ./..."};
  if (names.contains("package.json")) {
    return TestRunner{"npm", package_test_command(names, read("package.json"))};
  }
  for (const auto* marker : {"pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml"}) {
    if (names.contains(marker)) return TestRunner{"pytest", "pytest -q"};
  }
  if (names.contains("Makefile")) return TestRunner{"make", "make test"};
  return std::nullopt;
}

}  // namespace sandbox

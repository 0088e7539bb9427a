#include "project/results/test_report/detection/project.hpp"
#include "project/results/test_report/manifest.hpp"

namespace sandbox::test_report {
namespace {

Manifest read_manifest(const Project& project) { return Manifest(project.text("package.json")); }

std::string package_manager(const Project& project, const Manifest& manifest) {
  static const Pattern known(R"(^(npm|pnpm|yarn|bun)(?:@|$))");
  const auto declared = manifest.text_at("packageManager");
  if (const auto found = known.find(declared)) return std::string(found[1]);
  if (project.has("pnpm-lock.yaml") || project.has("pnpm-workspace.yaml")) return "pnpm";
  if (project.has("yarn.lock")) return "yarn";
  if (project.has("bun.lock") || project.has("bun.lockb")) return "bun";
  return "npm";
}

/// pnpm also keeps plain settings in its workspace file.
bool has_workspaces(const Project& project, const Manifest& manifest) {
  return manifest.has("workspaces") || contains(project.text("pnpm-workspace.yaml"), "packages:");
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

}  // namespace

std::optional<TestRunner> by_test_script(const Project& project) {
  if (!project.has("package.json")) return std::nullopt;
  const auto manifest = read_manifest(project);
  if (manifest.is_valid() && !manifest.has_test_script()) return std::nullopt;
  const auto manager = package_manager(project, manifest);
  // `bun test` is Bun's own runner, which ignores the project's script.
  return TestRunner{"npm", manager == "bun" ? "bun run test" : manager + " test"};
}

std::optional<TestRunner> by_javascript_tests(const Project& project) {
  static const Pattern test_file(R"((?:^test/.*|^test|[._-]test|(?:^|/)test-[^/]*)\.[cm]?js$)");
  const auto manifest = read_manifest(project);
  const auto manager = package_manager(project, manifest);
  // First: a hoisted runner would pass over the packages that use another.
  if (has_workspaces(project, manifest)) {
    return TestRunner{"npm", workspaces_command(project, manifest, manager)};
  }
  const std::string launcher = manager == "npm"   ? "npx --no "
                               : manager == "bun" ? "bun run "
                                                  : manager + " exec ";
  if (manifest.depends_on("vitest")) return TestRunner{"vitest", launcher + "vitest run"};
  for (const auto* runner : {"jest", "mocha", "ava", "tap"}) {
    if (manifest.depends_on(runner)) return TestRunner{runner, launcher + runner};
  }
  static const Pattern uses_node("node:test");
  if (project.any_has(test_file, uses_node)) return TestRunner{"node:test", "node --test"};
  static const Pattern bun_test_file(R"([._](?:test|spec)\.[cm]?[jt]sx?$)");
  static const Pattern uses_bun("bun:test");
  if (project.any_has(bun_test_file, uses_bun)) return TestRunner{"bun", "bun test"};
  return std::nullopt;
}

std::optional<TestRunner> by_package(const Project& project) {
  if (!project.has("package.json")) return std::nullopt;
  return TestRunner{"npm", package_manager(project, read_manifest(project)) + " test"};
}

bool is_package_json_incidental(const Project& project) {
  static const Pattern test_file(R"(^(?:tests?|spec)/.*\.[cm]?[jt]sx?$)");
  static const Pattern starts_others(R"(\b(?:pytest|unittest|manage\.py|rspec|rake|rails)\b)");
  const auto manifest = read_manifest(project);
  // `npm init` writes this `main`, whether or not there is such a file.
  const bool has_main =
      manifest.has("main") && (manifest.text_at("main") != "index.js" || project.has("index.js"));
  return manifest.is_valid() && !has_main && !manifest.has("exports") && !manifest.has("bin") &&
         !has_workspaces(project, manifest) && project.matching(test_file).empty() &&
         !starts_others.find(manifest.script("test"));
}

bool builds_node_addon(const Project& project) {
  const auto manifest = read_manifest(project);
  return manifest.has_test_script() &&
         (manifest.has("napi") || manifest.has("neon") || manifest.depends_on("@napi-rs/cli") ||
          manifest.depends_on("@neon-rs/cli"));
}

}  // namespace sandbox::test_report

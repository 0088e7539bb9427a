#include "project/environment/toolchains/node_managers.hpp"

#include <fmt/format.h>

#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/plan.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment::node {
namespace {

constexpr const char* kLinkWithNpm = "npm rebuild --ignore-scripts --force";

std::string pinned_manager(const Folder& root, const Json& manifest, const std::string& program) {
  const auto& engine = value_at(manifest, "/devEngines/packageManager");
  for (const auto& text : {capture(text_at(manifest, "/packageManager"), "^" + program + "@([^+]+)"),
                           text_at(engine, "/name") == program ? text_at(engine, "/version") : "",
                           text_at(manifest, "/volta/" + program), find_pin(root, {program}).text}) {
    if (matches(text, R"(\d+(?:\.\d+){0,2}(?:-[\w.]+)?)")) return text;
  }
  return "";
}

Manager npm(const Folder& root) {
  const auto lockfile = root.first_of({"npm-shrinkwrap.json", "package-lock.json"});
  // Many a project's peer dependencies conflict, and its developers tell npm to let that be.
  constexpr const char* kScript =
      R"sh({0}{1} 2>"$scratch/errors" && exit
grep -q ERESOLVE "$scratch/errors" || {{ cat "$scratch/errors" >&2; exit 1; }}
echo 'The peer dependencies conflict, so they are not checked.'
{1} --legacy-peer-deps)sh";
  const auto install =
      fmt::format("npm {} --ignore-scripts --include=dev", lockfile.empty() ? "install" : "ci");
  // As `npm ci` does, this believes a lockfile that marks no package as having a script.
  const auto lock = root.text(lockfile);
  const bool has_no_scripts =
      mentions(lock, R"("lockfileVersion": *[23]\b)") && !mentions(lock, R"("hasInstallScript")");
  constexpr const char* kOnlyForAddons =
      R"sh([ -n "$(ls node_modules/*/binding.gyp node_modules/@*/*/binding.gyp 2>/dev/null)" ] || exit 0
)sh";
  return {.program = "npm",
          .lockfile = lockfile,
          .fetch = fmt::format(kScript, kMakeScratch, install),
          .build = "npm rebuild",
          .before_build = has_no_scripts ? kOnlyForAddons : "",
          .link = kLinkWithNpm};
}

/// Each major version reads only some lockfiles. 9 and 10 share a format, but not their settings or hashes.
Strings pnpm_lines(const Folder& root) {
  const auto lock = root.text("pnpm-lock.yaml");
  const auto format = capture(lock, R"(lockfileVersion: *['"]?([\d.]+))");
  if (format.starts_with('5')) return {format == "5.4" ? "7" : "6"};
  if (format.starts_with('6')) return {"8"};
  const bool is_newer = mentions(root.text("pnpm-workspace.yaml"), R"((?m)^(?:[abd-oq-z]|p[^a]|pat|co))") ||
                        mentions(root.text("package.json"), "BuiltDependencies") ||
                        mentions(lock, "hash[:=] ?[0-9a-f]{64}|Checksum: sha256");
  return is_newer ? Strings{"10", "11", "9"} : Strings{"9", "10", "11"};
}

Manager pnpm(const Folder& root, const Json& manifest) {
  const auto lockfile = root.first_of({"pnpm-lock.yaml"});
  const auto lines = pnpm_lines(root);
  const auto in_range = best_in_range(text_at(manifest, "/engines/pnpm"), lines);
  const auto install =
      fmt::format("pnpm install --ignore-scripts --{}frozen-lockfile", lockfile.empty() ? "no-" : "");
  const auto settings = root.text("pnpm-workspace.yaml") + root.text(".npmrc") + root.text("package.json");
  return {.program = "pnpm",
          .version = in_range.empty() ? lines.front() : in_range,
          .lockfile = lockfile,
          .fetch = install,
          .build = "pnpm --recursive rebuild",
          .link = install + " --offline --config.optimistic-repeat-install=false",
          .runs_code = root.has_any(R"(\.pnpmfile\.[cm]?js)") ||
                       mentions(settings, "(?i)pnpmfile|configDependencies|token-?helper"),
          // It would try to install before each script, since the manifests are newer than its own files.
          .variables = {"pnpm_config_verify_deps_before_run=false"}};
}

Manager classic_yarn(const Folder& root) {
  const auto lockfile = root.first_of({"yarn.lock"});
  const auto install =
      std::string("yarn install --non-interactive") + (lockfile.empty() ? "" : " --frozen-lockfile");
  return {.program = "yarn",
          .version = "1",
          .lockfile = lockfile,
          .fetch = install + " --ignore-scripts",
          .build = install + " --force --prefer-offline",
          .link = kLinkWithNpm,
          .runs_code = mentions(root.text(".yarnrc"), "yarn-path"),
          .copies_folders = true,
          // The other managers only warn, and an agent may be trying another Node.
          .variables = {"YARN_IGNORE_ENGINES=true"}};
}

Manager modern_yarn(const Folder& root, const std::string& pinned) {
  const auto lockfile = root.first_of({"yarn.lock"});
  const auto format = capture(root.text("yarn.lock"), R"(__metadata:\s+version: (\d+))");
  const auto settings = root.yaml(".yarnrc.yml");
  const std::string line = format == "4" ? "2" : (matches(format, "[56]") ? "3" : "4");
  const auto install = fmt::format("yarn install --{}immutable", lockfile.empty() ? "no-" : "");
  const bool is_second = (pinned.empty() ? line : pinned).starts_with('2');
  return {.program = "yarn",
          .version = line,
          .is_pinned = true,
          .lockfile = lockfile,
          .fetch = install + (is_second ? " --skip-builds" : " --mode=skip-build"),
          .build = install,
          .runs_code = settings.contains("yarnPath") || settings.contains("plugins"),
          .copies_folders = true,
          .variables = {"YARN_ENABLE_TELEMETRY=0"}};
}

Manager bun(const Folder& root) {
  const auto lockfile = root.first_of({"bun.lock", "bun.lockb"});
  const auto install = std::string("bun install") + (lockfile.empty() ? "" : " --frozen-lockfile");
  return {.program = "bun",
          .version = "1",
          .lockfile = lockfile,
          .fetch = install + " --ignore-scripts",
          .build = install + " --force",
          .link = install + " --ignore-scripts",
          .runs_code = mentions(root.text("bunfig.toml"), "scanner")};
}

/// As a test run does.
std::string manager_program(const Folder& root, const Json& manifest) {
  auto declared = capture(text_at(manifest, "/packageManager"), "^(npm|pnpm|yarn|bun)(?:@|$)");
  if (!declared.empty()) return declared;
  if (root.has("pnpm-lock.yaml") || root.has("pnpm-workspace.yaml")) return "pnpm";
  if (root.has("yarn.lock")) return "yarn";
  return root.has("bun.lock") || root.has("bun.lockb") ? "bun" : "npm";
}

}  // namespace

Manager choose_manager(const Folder& root) {
  const auto manifest = root.json("package.json");
  const auto program = manager_program(root, manifest);
  if (program == "npm") return npm(root);
  const auto pinned = pinned_manager(root, manifest, program);
  const bool is_modern = root.has(".yarnrc.yml") || mentions(root.text("yarn.lock"), "(?m)^__metadata:") ||
                         !is_older(pinned, "2");
  auto manager = program == "pnpm"  ? pnpm(root, manifest)
                 : program == "bun" ? bun(root)
                 : is_modern        ? modern_yarn(root, pinned)
                                    : classic_yarn(root);
  if (program == "yarn" && root.has(text_at(root.yaml(".yarnrc.yml"), "/yarnPath"))) {
    // Any Yarn starts the one that the project holds.
    manager.version = "1";
    manager.is_pinned = false;
  } else if (!pinned.empty()) {
    manager.version = pinned;
    manager.is_pinned = true;
  }
  return manager;
}

}  // namespace sandbox::environment::node

#include "core/model/job.hpp"
#include "project/environment/toolchains/kinds.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment {
namespace go {
namespace {

/// The first that can fetch a newer toolchain by itself.
constexpr const char* kOldest = "1.21";

std::string directives(const Folder& folder, const std::string& name) {
  return without(folder.text(name), R"(//.*|["`])");
}

std::vector<Folder> modules(const Folder& root) {
  if (!root.has("go.work")) return {root};
  std::vector<Folder> found;
  for (const auto& list : captures(directives(root, "go.work"), R"((?m)^\s*use\b\s*(\([^)]*\)|.+))")) {
    for (const auto& name : captures(list, R"(([^\s()](?:[^\n()]*[^\s()])?))")) {
      if (root.folder(name).has("go.mod")) add_once(found, root.folder(name));
    }
  }
  return found;
}

bool is_package(const Folder& folder) { return folder.has_any(R"(.*\.go)"); }

bool has_member(const Folder& root, const Folder& member) {
  return std::ranges::count(modules(root), member) > 0;
}

std::string version(const Plan& plan) {
  auto newest = pinned_version(plan, find_pin(plan.folder, {"golang", "go"}, {".go-version"}));
  if (newest.empty()) {
    auto text = directives(plan.folder, "go.work");
    for (const auto& module : modules(plan.folder)) text += "\n" + directives(module, "go.mod");
    for (const auto& line : captures(text, R"((?m)^\s*(?:go\s+|toolchain\s+go)(1\.\d{1,3}))")) {
      newest = std::max(newest, line, is_older);
    }
  }
  return std::max<std::string>(newest, kOldest, is_older);
}

void keep_module(const Plan& plan, const Folder& module, Strings& kept) {
  for (const auto* name : {"go.mod", "go.sum", "go.work", "go.work.sum"}) {
    plan.keep(module.path_of(name));
    if (module.has(name)) kept.push_back(module.path_of(name));
  }
}

void plan(Plan& plan) {
  const auto& root = plan.folder;
  auto folders = modules(root);
  Strings build{"go", "build", "-o", "/dev/null", "testing"};
  for (const auto& module : folders) {
    build.push_back(module == root ? "./..." : "./" + root.name_of(module.path()) + "/...");
  }
  add_once(folders, root);
  Strings manifests;
  for (const auto& folder : folders) {
    keep_module(plan, folder, manifests);
    const auto text = directives(folder, "go.mod") + "\n" + directives(folder, "go.work");
    for (const auto& name : captures(text, R"((?m)=>\s*(\.(?:.*\S)?))"))
      keep_module(plan, folder.folder(name), manifests);
  }
  // The official image forbids it, and a module may need a newer Go than the image has.
  plan.set("GOTOOLCHAIN=auto");
  plan.depend_on(root.path_of("vendor/modules.txt"));
  // With `all`, Go writes the checksums that its other commands insist on.
  const auto* download =
      root.has("go.sum") || root.has("go.work") ? "go mod download" : "go mod download all";
  plan.add({.command = root.has("vendor/modules.txt") ? "go version" : download,
            .stage = Stage::fetch,
            .access = Access::package_manager,
            .needs_relay = manifests});
  if (!plan.is_tested) return;

  // Go's cache goes by content, so every sandbox can start with the standard library compiled.
  plan.add({.command = quote_command(build), .access = Access::offline, .may_fail = true});
}

}  // namespace
}  // namespace go

ToolchainKind go_toolchain() {
  return {.name = "go",
          .image = "golang:{version}",
          .default_version = go::kOldest,
          .manifests = R"(go\.(?:mod|work))",
          .frameworks = "go",
          .probe = "command -v go",
          .packages = {"golang-go", "git", "ca-certificates"},
          .copy = {{"/usr/local"}, {"PATH={}/go/bin:${PATH}"}},
          .is_package = go::is_package,
          .has_member = go::has_member,
          .version = go::version,
          .plan = go::plan};
}

}  // namespace sandbox::environment

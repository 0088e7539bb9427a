#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/environment/toolchains/kinds.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"
#include "project/files/cargo_home.hpp"

namespace sandbox::environment {
namespace rust {
namespace {

/// Of every table of dependencies, for any target, and of patches.
Strings dependency_paths(const Json& manifest) {
  std::vector tables{&value_at(manifest, "/workspace/dependencies"), &value_at(manifest, "/replace")};
  for (const auto& patches : value_at(manifest, "/patch")) tables.push_back(&patches);
  for (const auto* table : {"/dependencies", "/dev-dependencies", "/build-dependencies"}) {
    tables.push_back(&value_at(manifest, table));
    for (const auto& target : value_at(manifest, "/target")) tables.push_back(&value_at(target, table));
  }
  Strings paths;
  for (const auto* table : tables) {
    for (const auto& dependency : *table) append(paths, texts_at(dependency, "/path"));
  }
  return paths;
}

/// The root, its members, and all that they reach by path.
std::vector<Folder> crates(const Folder& root) {
  std::vector found{root};
  for (std::size_t index = 0; index < found.size(); ++index) {
    const auto crate = found[index];
    const auto manifest = crate.toml("Cargo.toml");
    auto globs = texts_at(manifest, "/workspace/members");
    for (const auto& name : texts_at(manifest, "/workspace/exclude")) globs.push_back("!" + name);
    for (const auto& member : crate.members(globs, "Cargo.toml")) add_once(found, member);
    for (const auto& name : dependency_paths(manifest)) {
      if (crate.folder(name).has("Cargo.toml")) add_once(found, crate.folder(name));
    }
  }
  return found;
}

/// Cargo refuses a manifest whose targets it cannot find. These are empty, and only where the project has a
/// file that will replace them. Nothing is ever compiled from them.
void stub_targets(const Plan& plan, const Folder& crate, const Json& manifest) {
  Strings names{"src/lib.rs", "src/main.rs"};
  for (const auto& [table, folder] :
       {std::pair{"/bin", "src/bin"}, {"/test", "tests"}, {"/bench", "benches"}, {"/example", "examples"}}) {
    for (const auto& target : value_at(manifest, table)) {
      const auto stem = fmt::format("{}/{}", folder, text_at(target, "/name"));
      append(names, {stem + ".rs", stem + "/main.rs"});
    }
  }
  if (crate.first_of(names).empty()) {
    names = crate.matching(R"((?:src/bin|tests|benches|examples)/[^/]+(?:/main)?\.rs)");
  }
  const auto main = "src/bin/" + text_at(manifest, "/package/default-run");
  append(names, {"build.rs", main + ".rs", main + "/main.rs"});
  for (const auto& name : names) {
    if (crate.has(name)) plan.recipe.manifests.try_emplace(crate.path_of(name));
  }
}

bool is_package(const Folder& folder) { return folder.has_any(R"(.*\.rs)"); }

bool has_member(const Folder& root, const Folder& member) {
  return root.toml("Cargo.toml").contains("workspace") && !member.toml("Cargo.toml").contains("workspace") &&
         std::ranges::count(crates(root), member) > 0;
}

/// `rust-version` is only a minimum, and dependencies often need more.
std::string version(const Plan& plan) {
  for (const auto& folder : plan.folder.upwards()) {
    const auto name = folder.first_of({"rust-toolchain", "rust-toolchain.toml"});
    if (name.empty()) continue;
    const auto text = folder.text(name);
    const auto channel =
        mentions(text, R"(\[)") ? text_at(folder.toml(name), "/toolchain/channel") : std::string(trim(text));
    // rustup fetches any other channel.
    return is_version(channel) ? channel : "";
  }
  return pinned_version(plan, find_pin(plan.folder, {"rust"}));
}

/// Gives Cargo's settings as one text.
std::string keep_settings(const Plan& plan) {
  std::string settings;
  for (const auto& folder : plan.folder.upwards()) {
    for (const auto* name :
         {"rust-toolchain", "rust-toolchain.toml", ".cargo/config", ".cargo/config.toml"}) {
      plan.keep(folder.path_of(name));
      settings += without(folder.text(name), "(?m)^\\s*#.*") + "\n";
    }
  }
  return settings;
}

/// A lockfile has the crates of every system and feature, and Cargo downloads only those that it compiles.
std::set<std::string> needed_crates(const Plan& plan) {
  std::set<std::string> needed;
  for (const auto& record : plan.wish.installed->names_in(plan.folder.path_of("target/debug/.fingerprint")))
    needed.insert(record.substr(0, record.rfind('-')));
  for (const auto& crate : crates(plan.folder)) {
    const auto manifest = crate.toml("Cargo.toml");
    for (const auto* table : {"/dependencies", "/dev-dependencies", "/build-dependencies"}) {
      for (const auto& [name, wish] : value_at(manifest, table).items()) {
        if (!wish.contains("optional"))
          needed.insert(wish.contains("package") ? text_at(wish, "/package") : name);
      }
    }
  }
  return needed;
}

bool has_needed_crates(const Plan& plan) {
  const auto needed = needed_crates(plan);
  const auto lock = plan.folder.toml("Cargo.lock");
  std::map<std::string, bool> has_a_version;
  for (const auto& package : value_at(lock, "/package")) {
    const auto name = text_at(package, "/name");
    if (!needed.contains(name) || !package.contains("source")) continue;
    has_a_version[name] |= project::has_crate(plan.wish.installed->lent(), name, text_at(package, "/version"),
                                              text_at(package, "/source"));
  }
  return std::ranges::all_of(has_a_version, [](const auto& it) { return it.second; });
}

void plan(Plan& plan) {
  const auto& root = plan.folder;
  Strings names;
  for (const auto& crate : crates(root)) {
    const auto manifest = crate.toml("Cargo.toml");
    // A crate outside the workspace may inherit from another.
    for (const auto& folder : crate.upwards()) plan.keep(folder.path_of("Cargo.toml"));
    stub_targets(plan, crate, manifest);
    append(names, texts_at(manifest, "/package/name"));
  }
  plan.keep(root.path_of("Cargo.lock"));
  const auto settings = keep_settings(plan);
  const bool is_vendored = mentions(settings, R"(\b(?:directory|local-registry)\s*=)");
  const bool is_built = plan.finds_installed("target");
  if (is_built && (is_vendored || has_needed_crates(plan))) return;
  const bool names_programs = mentions(settings, R"(wrapper|credential|\brustc["']?\s*=|\bpath\s*=)");
  Step fetch{.command = "cargo fetch", .script = root.has("Cargo.lock") ? "cargo fetch --locked" : ""};
  if (!is_vendored) {
    fetch.stage = names_programs ? Stage::install : Stage::fetch;
    fetch.access = names_programs ? Access::open : Access::package_manager;
  }
  plan.add(fetch);
  if (!plan.is_tested || is_built) return;

  // Cargo goes by dates, and a later sandbox may get other source with older ones. So only the dependencies
  // stay compiled.
  constexpr const char* kCompile = R"sh(status=0
{} --offline || status=$?
for crate in {}; do cargo clean --offline --quiet --package="$crate" || true; done
exit $status)sh";
  const bool tests_all = root.toml("Cargo.toml").contains("workspace");
  const auto command = std::string("cargo test --no-run") + (tests_all ? " --workspace" : "");
  plan.add({.command = command,
            .script = fmt::format(kCompile, command, quote_command(names)),
            .access = Access::offline,
            .may_fail = true});
}

// The cache is a new one, but the settings may name a mirror.
constexpr const char* kDiscovery = R"sh(mkdir home src
cp "${CARGO_HOME:-$HOME/.cargo}"/config* home 2>/dev/null || true
: >src/lib.rs
printf '[package]\nname = "probe"\nversion = "0.0.0"\n[dependencies]\nitoa = "1"\n' >Cargo.toml
CARGO_HOME=$scratch/home cargo fetch)sh";

}  // namespace
}  // namespace rust

ToolchainKind rust_toolchain() {
  return {.name = "rust",
          .image = "rust:{version}",
          .default_version = "1",
          .manifests = R"(Cargo\.toml)",
          .frameworks = "cargo",
          .probe = "command -v cargo",
          .packages = {"cargo", "build-essential", "ca-certificates"},
          .copy = {{"/usr/local"}, {"PATH={}/cargo/bin:${PATH}", "RUSTUP_HOME={}/rustup"}},
          .is_package = rust::is_package,
          .has_member = rust::has_member,
          .version = rust::version,
          .plan = rust::plan,
          .discovery = rust::kDiscovery};
}

}  // namespace sandbox::environment

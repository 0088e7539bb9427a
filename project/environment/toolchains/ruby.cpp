#include "project/environment/toolchains/kinds.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment {
namespace ruby {
namespace {

std::string gemfile(const Folder& folder) {
  return without(folder.text(folder.first_of({"gems.rb", "Gemfile"})), R"((?m)^\s*#.*)");
}

/// A Gemfile alone is often for a documentation site or a release tool.
bool is_package(const Folder& folder) {
  return folder.has_any(R"([^/]*\.gemspec|(?:spec|test|lib|app)/.*\.rb)");
}

std::string version(const Plan& plan) {
  const auto& folder = plan.folder;
  auto pinned = pinned_version(plan, find_pin(folder, {"ruby"}, {".ruby-version"}));
  if (!pinned.empty()) return pinned;
  auto range = capture(gemfile(folder), R"((?m)^\s*ruby[ (]+((?:["'][^"']*["'][, ]*)+))");
  for (const auto& name : folder.matching(R"([^/]*\.gemspec)")) {
    if (range.empty()) range = capture(folder.text(name), R"(required_ruby_version\s*=([^#\n]*))");
  }
  return best_in_range(range, {"3.3", "3.4", "3.2", "4.0", "3.1", "3.0", "2.7"});
}

void plan(Plan& plan) {
  const auto& folder = plan.folder;
  // Unlike the system's, any user can write there.
  plan.set("GEM_HOME=" + in_environment("gems"));
  plan.add_to_path(in_environment("gems/bin"));
  plan.keep_matching(
      R"(Gemfile(?:\.lock)?|gems\.(?:rb|locked)|\.ruby-version|\.tool-versions|\.bundle/config)"
      R"(|(?:[^/]+/){0,2}[^/]*\.gemspec|(?:[^/]+/)?lib/(?:[^/]+/){0,3}version\.rb)");
  const bool is_locked = !folder.first_of({"Gemfile.lock", "gems.locked"}).empty();
  const Step install{.command = "bundle install",
                     .script = is_locked ? "BUNDLE_FROZEN=true bundle install" : ""};

  // A Gemfile is a program. One that reads other files may work only once the source is there.
  const bool reads_files =
      mentions(gemfile(folder),
               R"(\b(?:gemspec|path|eval_gemfile|require_relative|File|Dir)\b|(?m)^\s*(?:require|load)\b)");
  const bool is_vendored = folder.has_any("vendor/cache/.*");
  if (!is_vendored) {
    plan.add({.command = install.command,
              .script = install.script,
              .stage = Stage::install,
              .access = Access::open,
              .may_fail = reads_files});
  }
  if (reads_files || is_vendored) plan.add(install);

  if (!folder.has_any(R"(ext/.*extconf\.rb)") || !folder.has("Rakefile")) return;
  const std::string compile = "bundle exec rake compile";
  plan.add({.command = compile, .access = Access::offline, .may_fail = true});
  plan.recipe.rebuilds.push_back({in_folder(folder.path(), compile),
                                  pattern_under(folder.path()) + R"(ext/.*\.(?:[ch](?:pp)?|cc|rb|rs))"});
}

}  // namespace
}  // namespace ruby

ToolchainKind ruby_toolchain() {
  return {.name = "ruby",
          .image = "ruby:{version}",
          .default_version = "3.3",
          .manifests = R"(Gemfile|gems\.rb)",
          .frameworks = "rspec|minitest|rake",
          .probe = "command -v bundle",
          .packages = {"ruby", "ruby-dev", "ruby-bundler", "build-essential", "git"},
          .is_package = ruby::is_package,
          .version = ruby::version,
          .plan = ruby::plan,
          .discovery =
              "GEM_SPEC_CACHE=$scratch gem install --ignore-dependencies --no-document "
              "--install-dir gems rake"};
}

}  // namespace sandbox::environment

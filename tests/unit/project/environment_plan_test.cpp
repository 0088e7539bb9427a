#include "project/environment/freshness.hpp"
#include "project/environment/plan.hpp"
#include "project/environment/steps.hpp"
#include "tests/support/workspace_fixture.hpp"

namespace sandbox::testing {
namespace {

struct PlanFixture : WorkspaceFixture {
  PlanFixture() {
    settings.home = folder / "home";
    write("package.json", R"({"scripts": {"test": "node --test"}, "dependencies": {"a": "1"}})");
    write("package-lock.json", R"({"lockfileVersion": 3, "packages": {}})");
    write("index.js", "1");
  }

  ExperimentPlan plan(ExperimentWish wish = {}) const {
    wish.project_path = folder / "project";
    auto made = plan_experiment(wish, settings);
    auto selection = project::select_files(made.experiment, made.files, settings);
    environment::plan_environment(
        made, std::make_shared<environment::ProjectTree>(*wish.project_path, std::move(selection)), settings);
    return made;
  }

  std::string key(const ExperimentWish& wish = {}) const { return plan(wish).project_environment->key; }
};

}  // namespace

TEST_CASE_METHOD(PlanFixture, "an environment's key follows what the build reads, and not the source") {
  const auto first = key();
  write("index.js", "2");
  write("src/new.js", "3");
  CHECK(key() == first);
  CHECK(key({.environment_allowlist = {"COLOUR=red"}}) == first);

  std::set<std::string> keys{first, key({.user = "node"}), key({.exclude = {"src"}}),
                             key({.base_image = "node:20", .environment = "auto"})};
  write("package-lock.json", R"({"lockfileVersion": 3, "packages": {"": {}}})");
  keys.insert(key());
  write(".nvmrc", "20\n");
  keys.insert(key());
  CHECK(keys.size() == 6);
}

TEST_CASE_METHOD(PlanFixture, "a login in a manifest shuts every host but the registries") {
  const auto widest = [this] {
    return std::ranges::max(plan().project_environment->recipe.steps, {},
                            [](const environment::Step& step) {
                              return step.stage == environment::Stage::install ? step.access
                                                                               : Access::offline;
                            })
        .access;
  };
  CHECK(widest() == Access::open);
  write("package.json", R"({"dependencies": {"a": "https://u:p@r.example/a"}})");
  CHECK(widest() == Access::registries);
}

TEST_CASE_METHOD(PlanFixture, "a devcontainer that installs still gets the builds that tests load") {
  write(".devcontainer.json", R"({"image": "node:22", "postCreateCommand": "npm ci"})");
  write("package.json", R"({"main": "dist/a.js", "scripts": {"build": "tsc", "test": "mocha"}})");
  write("test/a.js", "require('../dist/a.js')");
  const auto made = plan();
  CHECK(made.project_environment->recipe.steps.back().command == "npm run build");
  CHECK(made.experiment.environment.rebuilds.size() == 1);
}

TEST_CASE_METHOD(PlanFixture, "a manifest that is a link is read through it, but never outside the project") {
  write("versions/node", "20\n");
  folder.write("outside", "18\n");
  const auto link = folder / "project/.nvmrc";
  std::filesystem::create_symlink("versions/node", link);
  CHECK(plan().experiment.base_image == "node:20");
  CHECK(plan().project_environment->tree->digests_of({".nvmrc"}).contains("versions/node"));
  std::filesystem::remove(link);
  std::filesystem::create_symlink("../outside", link);
  CHECK(plan().experiment.base_image == "node:22");
}

TEST_CASE_METHOD(PlanFixture, "an image that policy refuses gives way to the next best, with a warning") {
  write(".devcontainer.json", R"({"image": "example.com/unknown"})");
  auto experiment = plan().experiment;
  CHECK(experiment.base_image == "node:22");
  CHECK(experiment.environment.source == EnvironmentSource::manifests);
  CHECK(join(experiment.warnings, " ").find("example.com/unknown") != std::string::npos);
  CHECK_THROWS_AS(plan({.environment = ".devcontainer.json"}), Error);

  settings.allowed_image_prefixes = {"debian"};
  CHECK(plan().experiment.base_image == settings.default_base_image);
  settings.toolchain_images = {{"node", "example.com/own-node{version}:slim"}};
  CHECK(plan().experiment.base_image == "example.com/own-node22:slim");
}

TEST_CASE("a step that has the source never gets more than the registries, and none gets what is forbidden") {
  using environment::Stage;
  Settings settings;
  const auto access = [&](Stage stage) {
    return environment::access_for({.stage = stage, .access = Access::package_manager}, settings);
  };
  CHECK(access(Stage::fetch) == Access::package_manager);
  CHECK(access(Stage::source) == Access::registries);
  settings.allowed_network_modes = {NetworkMode::none, NetworkMode::enabled};
  CHECK(access(Stage::fetch) == Access::offline);
}

TEST_CASE_METHOD(
    PlanFixture,
    "only an edit of its sources calls for a rebuild, and only one of a manifest for an install") {
  auto experiment = plan().experiment;
  experiment.environment.rebuilds = {{"make", R"(.*\.js)"}};
  import();
  const auto check = [&] {
    return environment::check_freshness(experiment, baseline, {}, guest, contents, settings);
  };
  const auto fresh = check();
  CHECK(fresh.edited_inputs.empty());

  guest.write("notes.txt", "new");
  guest.write("package.json", folder.read("project/package.json"));
  CHECK(check().rebuilds == fresh.rebuilds);
  CHECK(check().edited_inputs.empty());

  guest.write("package.json", "{}");
  CHECK(check().edited_inputs == Strings{"package.json"});
  // A build by hand may have seen the edit in between.
  guest.write("index.js", "2");
  guest.write("index.js", "1");
  CHECK(check().rebuilds != fresh.rebuilds);
}

}  // namespace sandbox::testing

#include "tests/support/recipes.hpp"

namespace sandbox::testing::recipes {

TEST_CASE("a Node project's lockfile picks the manager, which obeys it and runs no script") {
  const auto [more, fetch, manager] = GENERATE(table<Tree, std::string, std::string>({
      {{}, "npm install --ignore-scripts", ""},
      {{{"package-lock.json", "{}"}}, "npm ci --ignore-scripts", ""},
      {{{"pnpm-lock.yaml", "lockfileVersion: '6.0'"}},
       "pnpm install --ignore-scripts --frozen-lockfile",
       "pnpm@8"},
      {{{"pnpm-workspace.yaml", "overrides: {}"}},
       "pnpm install --ignore-scripts --no-frozen-lockfile",
       "pnpm@10"},
      {{{"package.json", R"({"packageManager": "pnpm@9.1.0+sha512.ab"})"}}, "pnpm install", "pnpm@9.1.0 "},
      {{{"yarn.lock", ""}}, "--frozen-lockfile --ignore-scripts", " yarn@1"},
      {{{"yarn.lock", "__metadata:\r\n  version: 6"}},
       "--immutable --mode=skip-build",
       "@yarnpkg/cli-dist@3"},
      {{{"bun.lock", ""}}, "bun install --frozen-lockfile --ignore-scripts", "bun@1"},
  }));
  const auto recipe = recipe_of(with({{"package.json", "{}"}}, more));
  // With no lockfile, a dependency may bring one from git, which is built whatever the options say.
  const bool is_locked = !more.empty() && more.begin()->first.find("lock") != std::string::npos;
  CHECK(step_with(recipe, fetch).access == (is_locked ? Access::package_manager : Access::open));
  CHECK_THAT(text_of(recipe), holding(manager));
  CHECK(recipe.steps.back().stage == Stage::install);
  for (const auto& [path, bytes] : more) CHECK(recipe.inputs.contains(path));
}

TEST_CASE("a manager that would run other code is not trusted as a package manager") {
  const auto more = GENERATE(values<Tree>({
      {{"pnpm-lock.yaml", ""}, {".pnpmfile.cjs", ""}},
      {{"yarn.lock", ""}, {".yarnrc.yml", "yarnPath: bin/yarn.cjs"}, {"bin/yarn.cjs", ""}},
      {{"yarn.lock", ""}, {".yarnrc", "yarn-path \"./yarn.js\""}, {"yarn.js", ""}},
      {{"package.json", R"({"dependencies": {"a": "someone/a"}})"}},
      {{"package-lock.json", "{\n \"resolved\": \"git+ssh://example.com/a\"}"}},
  }));
  const auto recipe = recipe_of(with({{"package.json", "{}"}}, more));
  for (const auto& step : recipe.steps) CHECK((step.stage == Stage::system || step.access == Access::open));
  for (const auto& [path, bytes] : more) CHECK(recipe.manifests.contains(path));
}

TEST_CASE("a manager's version that is no number stays out of commands") {
  CHECK_THAT(text_of(recipe_of({{"package.json", R"({"packageManager": "pnpm@9; reboot"})"}})),
             !holding("reboot"));
}

TEST_CASE("a workspace is installed from its manifests, without its own scripts") {
  const auto recipe = recipe_of({
      {"package.json", R"({"scripts": {"postinstall": "node setup.js", "prepare": "husky"},
                           "pnpm": {"patchedDependencies": {"a": "fixes/a.patch"}}})"},
      {"pnpm-workspace.yaml", "packages: ['packages/**', '!**/broken']"},
      {"fixes/a.patch", ""},
      {"setup.js", ""},
      {"other/package.json", "{}"},
      {"packages/broken/package.json", "{"},
      {"packages/a/package.json", R"({"bin": "cli.js", "dependencies": {"b": "file:../../b"}})"},
      {"b/package.json", "{}"},
  });
  CHECK(manifests_of(recipe) == Texts{"b/package.json", "fixes/a.patch", "package.json",
                                      "packages/a/package.json", "pnpm-workspace.yaml"});
  CHECK_THAT(recipe.manifests.at("package.json"), !holding("setup.js"));
  const auto own = step_with(recipe, "pnpm run postinstall");
  CHECK((own.stage == Stage::source && own.may_fail));
  CHECK(step_with(recipe, "--offline").stage == Stage::source);
  CHECK_THAT(text_of(recipe), !holding("run prepare"));
}

TEST_CASE("workspace packages that others load from dist are rebuilt, in order") {
  const auto recipe = recipe_of({
      {"package.json", R"({"workspaces": ["p/*"]})"},
      {"p/app/package.json",
       R"({"main": "dist/a.js", "scripts": {"build": "x"}, "dependencies": {"my ui": "1"}})"},
      {"p/app/src/a.ts", ""},
      {"p/my ui/package.json",
       R"({"name": "my ui", "exports": {".": {"import": "./lib/a.js"}}, "scripts": {"build": "x"}, "dependencies": {"util": "1"}})"},
      {"p/my ui/src/a.ts", ""},
      {"p/util/package.json", R"({"name": "util", "main": "dist/a.js", "scripts": {"build": "x"}})"},
      {"p/util/src/a.ts", ""},
      {"p/util/dist/a.js", ""},
      {"p/util/test/a.ts", ""},
  });
  CHECK(rebuilds_after(recipe, "p/util/src/new.ts") ==
        Texts{"(cd p/util && npm run build)", "(cd 'p/my ui' && npm run build)"});
  for (const auto* path : {"p/util/dist/a.js", "p/util/test/a.ts", "p/app/src/a.ts"})
    CHECK(rebuilds_after(recipe, path).empty());
}

TEST_CASE("a single package is rebuilt only if its tests load the build, and do not make it") {
  const auto builds = [](const std::string& import, const std::string& test) {
    const auto manifest =
        R"({"name": "a", "main": "dist/a.js", "scripts": {"build": "tsc", "test": ")" + test + "\"}}";
    return recipe_of(
               {{"package.json", manifest}, {"src/a.ts", ""}, {"test/a.js", "require('" + import + "')"}})
        .rebuilds.size();
  };
  CHECK(builds("../dist/a.js", "mocha") == 1);
  CHECK(builds("..", "mocha") == 1);
  CHECK(builds("a", "mocha") == 1);
  CHECK(builds("../src/a", "mocha") == 0);
  CHECK(builds("..", "npm run build && mocha") == 0);
}

TEST_CASE("the root builds packages that have no build of their own, unless the tests load their source") {
  const Tree tree{
      {"package.json", R"({"workspaces": ["a"], "scripts": {"build": "x"}, "dependencies": {"a": "1"}})"},
      {"a/package.json", R"({"name": "a", "main": "lib/a.js"})"},
      {"a/src/a.ts", ""}};
  CHECK(rebuilds_after(recipe_of(tree), "a/src/a.ts") == Texts{"npm run build"});
  const auto exporting = [&](const std::string& exports) {
    return recipe_of(with(tree, {{"a/package.json", R"({"name": "a", "exports": )" + exports + "}"}}))
        .rebuilds.size();
  };
  CHECK(exporting(R"("./dist/a.js")") == 1);
  CHECK(exporting(R"({"source": "./src/a.ts", "default": "./dist/a.js"})") == 0);
  CHECK(recipe_of(with(tree, {{"vitest.config.ts", "resolve: { alias: entries }"}})).rebuilds.empty());
}

TEST_CASE("a Node addon is rebuilt when its C changes") {
  const auto recipe = recipe_of({{"package.json", "{}"}, {"binding.gyp", ""}});
  CHECK_THAT(rebuilds_after(recipe, "src/a.cc").at(0), holding("node-gyp rebuild"));
  CHECK(rebuilds_after(recipe, "index.js").empty());
}

}  // namespace sandbox::testing::recipes

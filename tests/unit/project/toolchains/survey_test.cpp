#include "project/environment/toolchains/versions.hpp"
#include "tests/support/recipes.hpp"

namespace sandbox::testing::recipes {

namespace {

Tree python_package() {
  return {{"pyproject.toml", "[project]\nname = 'app'\n"},
          {"app/__init__.py", ""},
          {"tests/test_app.py", "def test_a(): pass"}};
}

constexpr const char* kTestedPackage = R"({"scripts": {"test": "vitest"}})";

}  // namespace

TEST_CASE("a project without a manifest has no recipe") {
  const auto recipe = recipe_of({{"README.md", ""},
                                 {"Makefile", "all:\n\techo\n"},
                                 {"examples/a/package.json", kTestedPackage},
                                 {"test-data/go.mod", "module a"},
                                 {"test-data/a.go", ""},
                                 {"docs/requirements.txt", "sphinx"}});
  CHECK(recipe.source == EnvironmentSource::none);
  CHECK(recipe.steps.empty());
}

TEST_CASE("a manifest that only configures a tool is no toolchain") {
  const auto recipe =
      recipe_of(with(python_package(), {{"package.json", R"({"devDependencies": {"prettier": "3"}})"},
                                        {"Gemfile", "gem 'jekyll'"},
                                        {"Makefile", "test:\n\tpytest\n"}}));
  CHECK(toolchains_of(recipe) == Texts{"python"});
  CHECK(toolchains_of(recipe_of({{"package.json", kTestedPackage}, {"pyproject.toml", "[tool.ruff]"}})) ==
        Texts{"node"});
}

TEST_CASE("a front end is installed in its folder, on the main toolchain's image") {
  const auto recipe =
      recipe_of(with(python_package(), {{"web/package.json", kTestedPackage}, {"web/.nvmrc", "20"}}));
  CHECK(toolchains_of(recipe) == Texts{"python", "node"});
  CHECK(recipe.image == "python:3.12");
  CHECK(recipe.steps.front().command == "copy node from node:20");
  CHECK(step_with(recipe, "npm install").workdir == "web");
  CHECK(recipe.warnings.empty());
}

TEST_CASE("the image is of the toolchain that cannot be copied, so that each has the project's version") {
  const auto recipe = recipe_of({{"pom.xml", "<project/>"},
                                 {".java-version", "21"},
                                 {"src/test/java/ATest.java", ""},
                                 {"client/requirements.txt", ""},
                                 {"client/.python-version", "3.9"},
                                 {"client/test_a.py", ""}});
  CHECK(toolchains_of(recipe) == Texts{"java", "python"});
  CHECK(recipe.image == "python:3.9");
  CHECK(recipe.steps.front().command == "copy java from maven:3-eclipse-temurin-21");
  CHECK(recipe.warnings.empty());
}

TEST_CASE("a workdir picks its own package, or the workspace that holds it") {
  const Tree tree{{"package.json", R"({"workspaces": ["packages/*"]})"},
                  {"packages/a/package.json", "{}"},
                  {"service/go.mod", "module a"},
                  {"service/inner/a.go", ""}};
  CHECK(step_with(recipe_of(tree, {.workdir = "packages/a"}), "npm install").workdir.empty());
  const auto service = recipe_of(tree, {.workdir = "service/inner"});
  CHECK(toolchains_of(service) == Texts{"go"});
  CHECK(step_with(service, "go mod download").workdir == "service");
}

TEST_CASE("a large collection of packages is cut short, with a warning") {
  Tree tree;
  for (char name = 'a'; name <= 'h'; ++name) tree[std::string(1, name) + "/package.json"] = kTestedPackage;
  CHECK(recipe_of(tree).warnings.empty());
  const auto recipe = recipe_of(with(tree, {{"i/package.json", kTestedPackage}}));
  CHECK(recipe.inputs.size() == 8);
  CHECK_THAT(recipe.warnings.at(0), holding("8 of the project's 9"));
}

TEST_CASE("the image can be overridden, or chosen by the caller") {
  const Tree tree{{"package.json", "{}"}, {".nvmrc", "v20.11.0\r\n"}};
  CHECK(recipe_of(tree, {.images = {{"node", "example.com/js:{version}-x"}}}).image ==
        "example.com/js:20.11.0-x");
  const auto recipe = recipe_of(tree, {.has_image = true});
  CHECK(recipe.image.empty());
  CHECK(recipe.steps.front().command == "apt-get install nodejs npm");
}

TEST_CASE("each toolchain's version comes from its usual places") {
  const auto [tree, image] = GENERATE(table<Tree, std::string>({
      {{{"package.json", R"({"engines": {"node": "^18 || ^20"}})"}}, "node:20"},
      {{{"package.json", R"({"volta": {"node": "18.19.0"}})"}}, "node:18.19.0"},
      {{{"package.json", "{}"}, {".nvmrc", "\xEF\xBB\xBF# ours\r\nlts/Iron\r\n"}}, "node:20"},
      {{{"package.json", "{}"}, {".tool-versions", "ruby 3.1.0\nnodejs 24.1.0 # new\n"}}, "node:24.1.0"},
      {{{"package.json", "{}"}, {"mise.toml", "[tools]\nnode = 20"}}, "node:20"},
      {{{"setup.py", "setup(python_requires='>=3.13')"}}, "python:3.13"},
      {{{"requirements.txt", ""}, {"mise.toml", "[tools]\npython = [{version = '3.10'}]"}}, "python:3.10"},
      {{{"go.mod", "go 1.15"}}, "golang:1.21"},
      {{{"go.mod", "go 1.22.0 // old\ntoolchain go1.23.4"}}, "golang:1.23"},
      {{{"Cargo.toml", "[package]\nrust-version = '1.60'"}}, "rust:1"},
      {{{"Cargo.toml", ""}, {"rust-toolchain.toml", "[toolchain]\nchannel = '1.80.1'"}}, "rust:1.80.1"},
      {{{"Cargo.toml", ""}, {"rust-toolchain", "nightly\n"}}, "rust:1"},
      {{{"pom.xml",
         "<project><properties><maven.compiler.source>1.8</maven.compiler.source></properties></project>"}},
       "maven:3-eclipse-temurin-17"},
      {{{"pom.xml", "<project><properties><java.version>21</java.version></properties></project>"}},
       "maven:3-eclipse-temurin-21"},
      {{{"pom.xml", "<project/>"}, {".tool-versions", "java openjdk64-11.0.2"}},
       "maven:3-eclipse-temurin-11"},
      {{{"build.gradle.kts", "kotlin { jvmToolchain(21) }"}}, "gradle:jdk21"},
      {{{"build.gradle.kts", "languageVersion = libs.versions.jdk.map(JavaLanguageVersion::of)"},
        {"gradle/libs.versions.toml", "[versions]\njdk = \"21\""}},
       "gradle:jdk21"},
      {{{"settings.gradle", "include ':new-tests'"},
        {"new-tests/build.gradle", "JavaLanguageVersion.of(21)"}},
       "gradle:jdk21"},
      {{{"build.gradle", ""}, {"gradle/wrapper/gradle-wrapper.properties", "url=gradle-6.9-bin.zip"}},
       "gradle:jdk11"},
      {{{"Gemfile", "ruby '~> 3.1.0'"}}, "ruby:3.1"},
      {{{"Gemfile", ""}, {".ruby-version", "ruby-3.2.2"}}, "ruby:3.2.2"},
      {{{"Makefile", ""}, {"main.c", ""}}, "gcc:14"},
  }));
  const auto recipe = recipe_of(tree);
  CHECK(recipe.image == image);
  CHECK(recipe.warnings.empty());
}

TEST_CASE("a version that is no number stays out of the image's name") {
  const auto recipe = recipe_of({{"package.json", "{}"}, {".nvmrc", "20@example.com/x"}});
  CHECK(recipe.image == "node:22");
  CHECK_THAT(recipe.warnings.at(0), holding(".nvmrc"));
}

TEST_CASE("a range gives the first line that it holds") {
  const auto [range, best] = GENERATE(table<std::string, std::string>({{">=3.8", "3.12"},
                                                                       {">=3.8, <3.12", "3.11"},
                                                                       {"^3.9", "3.12"},
                                                                       {"~3.11", "3.11"},
                                                                       {"~=3.11", "3.12"},
                                                                       {"~=3.11.2", "3.11"},
                                                                       {"==3.13.*", "3.13"},
                                                                       {">=3.9,!=3.12.*", "3.13"},
                                                                       {"3.9 - 3.11", "3.11"},
                                                                       {"2.x || >= 3.13", "3.13"},
                                                                       {"3.11.4", "3.11.4"},
                                                                       {">=3.15", "3.15"},
                                                                       {"*", ""}}));
  CHECK(environment::best_in_range(range, {"3.12", "3.13", "3.11"}) == best);
}

TEST_CASE("a manifest that does not parse is named with its line") {
  const auto [path, bytes] =
      GENERATE(table<std::string, std::string>({{"package.json", "{\n  oops\n}"},
                                                {"pyproject.toml", "a = 1\nb ="},
                                                {"Cargo.toml", "a = 1\nb ="},
                                                {"Pipfile", "a = 1\nb ="},
                                                {"pom.xml", "<project>\n<a></b>\n</project>"}}));
  CHECK_THROWS_WITH(recipe_of({{path, bytes}}), holding(path + ", line 2"));
}

TEST_CASE("no step that has the source may reach more than the registries, and editing source changes none") {
  const auto [tree, source] = GENERATE(table<Tree, std::string>({
      {{{"package.json", R"({"scripts": {"prepare": "tsc"}})"}}, "src/a.js"},
      {python_package(), "app/a.py"},
      {{{"go.mod", ""}}, "a.go"},
      {{{"Cargo.toml", ""}}, "src/lib.rs"},
      {{{"pom.xml", "<project/>"}}, "src/main/java/A.java"},
      {{{"build.gradle", ""}}, "src/main/java/A.java"},
      {{{"Gemfile", "gemspec"}}, "lib/a.rb"},
      {{{"CMakeLists.txt", ""}}, "a.c"},
  }));
  const auto recipe = recipe_of(with(tree, {{source, "private"}}));
  for (const auto& step : recipe.steps)
    CHECK((step.stage != Stage::source || step.access <= Access::registries));
  for (const auto& step : recipe.steps) CHECK((step.stage != Stage::install || step.access <= Access::open));
  const auto edited = recipe_of(with(tree, {{source, "edited"}}));
  CHECK(text_of(edited) == text_of(recipe));
  CHECK(edited.manifests == recipe.manifests);
  CHECK_FALSE(recipe.inputs.contains(source));
}

TEST_CASE("a submodule that is not checked out gets a warning") {
  const Tree tree{
      {"go.mod", ""}, {"here/a.c", ""}, {".gitmodules", "\tpath = here\r\n\tpath = third/gone\r\n"}};
  const auto warnings = recipe_of(tree).warnings;
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], holding(": third/gone."));
}

TEST_CASE("a configured build is not reused after a change to its build files") {
  const auto script = [](const Tree& more) {
    return text_of(
        recipe_of(with({{"CMakeLists.txt", "project(a)"}, {"a.c", ""}, {"lib/CMakeLists.txt", ""}}, more)));
  };
  CHECK(script({}) == script({{"a.c", "edited"}}));
  CHECK(script({}) != script({{"lib/CMakeLists.txt", "option(FAST \"\" ON)"}}));
}

TEST_CASE("registries are discovered in a temporary folder, for the toolchains that need it") {
  const auto steps = environment::discovery_steps({{"go", "1.22"}, {"node", "22"}, {"cpp", "14"}});
  REQUIRE(steps.size() == 1);
  CHECK_THAT(steps[0].script, holding("mktemp") && holding("npm pack --ignore-scripts"));
  CHECK(steps[0].access == Access::package_manager);
  CHECK(steps[0].may_fail);
}

}  // namespace sandbox::testing::recipes

#include "tests/support/recipes.hpp"

namespace sandbox::testing::recipes {

TEST_CASE("Go's workspace modules and local replacements are fetched together") {
  const auto recipe = recipe_of({{"go.work", "go 1.22\nuse (\n\t./a // first\n\t\"./b\"\n)\n// use ./c"},
                                 {"a/go.mod", "replace example.com/x => ../x"},
                                 {"a/go.sum", ""},
                                 {"b/go.mod", ""},
                                 {"c/go.mod", ""},
                                 {"x/go.mod", ""},
                                 {"a/a.go", ""}});
  CHECK(manifests_of(recipe) == Texts{"a/go.mod", "a/go.sum", "b/go.mod", "go.work", "x/go.mod"});
  CHECK(step_with(recipe, "go mod download").access == Access::package_manager);
  CHECK(recipe.test_command == "go test ./a/... ./b/...");
}

TEST_CASE("vendored Go downloads no module, and keeps the usual test command") {
  const auto recipe = recipe_of({{"go.mod", ""}, {"vendor/modules.txt", ""}});
  CHECK_THAT(text_of(recipe), !holding("download"));
  CHECK_FALSE(recipe.test_command);
}

TEST_CASE("Cargo fetches with empty targets, and keeps none of the project's own code compiled") {
  const auto recipe = recipe_of(
      {{"Cargo.toml", "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/broken']"},
       {"Cargo.lock", ""},
       {"crates/broken/Cargo.toml", "["},
       {"crates/a/Cargo.toml",
        "package.name = 'a'\n[[bench]]\nname = 'b'\n[target.x.dev-dependencies]\nc.path = '../../c'"},
       {"crates/a/src/lib.rs", "code"},
       {"crates/a/src/more.rs", ""},
       {"crates/a/benches/b.rs", ""},
       {"c/Cargo.toml", "package.name = 'c'"},
       {"c/src/bin/c.rs", ""}});
  CHECK(manifests_of(recipe) == Texts{"Cargo.lock", "Cargo.toml", "c/Cargo.toml", "c/src/bin/c.rs",
                                      "crates/a/Cargo.toml", "crates/a/benches/b.rs", "crates/a/src/lib.rs"});
  CHECK(recipe.manifests.at("crates/a/src/lib.rs").empty());
  CHECK(step_with(recipe, "cargo fetch --locked").access == Access::package_manager);
  const auto compile = step_with(recipe, "cargo test --no-run --workspace");
  CHECK(compile.may_fail);
  CHECK_THAT(compile.script, holding("for crate in a c; do cargo clean"));
}

TEST_CASE("Cargo is not trusted as a package manager once its settings name a program") {
  const auto recipe = recipe_of({{"Cargo.toml", ""}, {".cargo/config.toml", "build.rustc-wrapper = 'x'"}});
  CHECK(step_with(recipe, "cargo fetch").access == Access::open);
}

TEST_CASE("Maven builds every module before the source and again with it, through its wrapper") {
  const Tree tree{
      {"pom.xml", "<project><modules><module>a</module><!-- <module>b</module> --></modules></project>"},
      {"a/pom.xml", "<project/>"},
      {"b/pom.xml", "<project/>"},
      {"mvnw", ""},
      {".mvn/wrapper/x.properties", ""}};
  const auto recipe = recipe_of(tree, {.workdir = "a"});
  CHECK(manifests_of(recipe) == Texts{".mvn/wrapper/x.properties", "a/pom.xml", "mvnw", "pom.xml"});
  REQUIRE(recipe.steps.size() == 2);
  CHECK(recipe.steps[0].access == Access::open);
  CHECK_THAT(recipe.steps[0].script, holding("sh ./mvnw") && holding("for module in ./. ./a;"));
  CHECK(recipe.steps[1].stage == Stage::source);
}

TEST_CASE("Gradle resolves the tests' classpaths, with no daemon and a home that a snapshot holds") {
  const auto recipe = recipe_of({{"settings.gradle", ""},
                                 {"a/build.gradle.kts", ""},
                                 {"gradle/libs.versions.toml", ""},
                                 {"a/src/A.java", ""}});
  CHECK(manifests_of(recipe) == Texts{"a/build.gradle.kts", "gradle/libs.versions.toml", "settings.gradle"});
  CHECK_THAT(step_with(recipe, "resolveForTests").script, holding("gradle --no-daemon"));
  CHECK(recipe.variables == Texts{"GRADLE_USER_HOME=/var/tmp/environment/gradle"});
}

TEST_CASE("Bundler obeys its lockfile, and runs again if the Gemfile reads the source") {
  const auto plain = recipe_of({{"Gemfile", "gem 'a', require: false"}, {"Gemfile.lock", ""}});
  REQUIRE(plain.steps.size() == 1);
  CHECK_FALSE(step_with(plain, "BUNDLE_FROZEN=true bundle install").may_fail);

  const auto gem =
      recipe_of({{"Gemfile", "gemspec"}, {"a.gemspec", ""}, {"lib/a/version.rb", ""}, {"lib/a.rb", ""}});
  CHECK(manifests_of(gem) == Texts{"Gemfile", "a.gemspec", "lib/a/version.rb"});
  REQUIRE(gem.steps.size() == 2);
  CHECK((gem.steps[0].may_fail && !gem.steps[1].may_fail && gem.steps[1].stage == Stage::source));
}

TEST_CASE("CMake gets known libraries and the project's tests, but not those of a copied project") {
  const auto recipe = recipe_of(
      {{"CMakeLists.txt",
        "project(YAML_CPP)\nFIND_PACKAGE(ZLIB REQUIRED)\n# find_package(Boost)\nfind_package(Odd)\n"
        "option(A_BUILD_TESTS \"\" OFF)\noption(A_CUDA_TEST \"\" OFF)\noption(SKIP_TESTS \"\" OFF)"},
       {"test/CMakeLists.txt", "find_package(yaml-cpp)\npkg_check_modules(X REQUIRED libzstd>=1)"},
       {"test/gtest/CMakeLists.txt", "option(gtest_build_tests \"\" OFF)\nfind_package(re2)"},
       {"test/gtest/LICENSE", ""}});
  CHECK(step_with(recipe, "zlib1g-dev").command == "apt-get install zlib1g-dev libzstd-dev");
  CHECK(recipe.steps.back().command == "cmake -B build -DA_BUILD_TESTS=ON");
}

TEST_CASE("what FetchContent plainly declares is downloaded before the source") {
  const auto recipe =
      recipe_of({{"CMakeLists.txt", R"(FetchContent_Declare(Plain URL "https://example.com/a.zip")
      FetchContent_Declare(computed GIT_REPOSITORY https://example.com/b GIT_TAG ${TAG}))"}});
  CHECK(step_with(recipe, "URL https://example.com/a.zip").stage == Stage::install);
  CHECK_THAT(text_of(recipe), holding("-DFETCHCONTENT_SOURCE_DIR_PLAIN=") && !holding("example.com/b"));
}

TEST_CASE("Meson, Autotools and Make name their libraries too") {
  const auto meson = recipe_of({{"meson.build", "dependency('libcurl')"}, {"subprojects/a.wrap", ""}});
  CHECK_THAT(text_of(meson),
             holding("libcurl4-openssl-dev") && holding("subprojects download\nmeson setup build"));
  const auto autotools = recipe_of({{"configure.ac", "AC_CHECK_LIB([z], [inflate])"}});
  CHECK_THAT(text_of(autotools), holding("zlib1g-dev") && holding("autoreconf"));
  CHECK(autotools.test_command == "make check");
  CHECK(recipe_of({{"Makefile", "LIBS = -lm -lssl"}, {"a.c", ""}}).steps.at(0).command ==
        "apt-get install libssl-dev");
}

}  // namespace sandbox::testing::recipes

#include "tests/support/recipes.hpp"

namespace sandbox::testing::recipes {

TEST_CASE("a Python project's test extras and groups are installed before its source") {
  const auto recipe = recipe_of({{"pyproject.toml", R"(
    [project]
    name = "My_App"
    dependencies = ["core>=1"]
    optional-dependencies = {test = ["pytest", "my-app[fast]"], fast = ["speed"], docs = ["sphinx"]}
    [dependency-groups]
    tests = ["mock", {include-group = "Co_verage"}]
    co-verage = ["coverage"]
    dev = ["ruff"]
    [build-system]
    requires = ["hatchling", "hatch-vcs"]
    build-backend = "hatchling.build")"}});
  const auto install = step_with(recipe, "pip install 'core>=1' pytest speed mock coverage\n");
  CHECK((install.stage == Stage::install && install.access == Access::open));
  CHECK_THAT(install.script, holding("hatchling hatch-vcs editables"));
  const auto own = step_with(recipe, "-e '.[test,fast]'");
  CHECK((own.stage == Stage::source && own.may_fail));
  CHECK_THAT(own.script, holding("SETUPTOOLS_SCM_PRETEND_VERSION="));
  CHECK_THAT(recipe.variables,
             Catch::Matchers::VectorContains(std::string("PATH=/workspace/.venv/bin:${PATH}")));
}

TEST_CASE("requirements files are followed, and the project's own packages wait for the source") {
  const auto recipe = recipe_of({
      {"requirements-dev.txt",
       "\xEF\xBB\xBF-r requirements/base.txt\r\n-e .[socks] # ours\r\n./libs/b\r\npytest\r\n"},
      {"requirements/base.txt", "-c ../pins.txt\n-r ../requirements-dev.txt\na==1 \\\n --hash=sha256:0\n"},
      {"requirements-docs.txt", "sphinx"},
      {"pins.txt", "c==2"},
      {"setup.cfg", "[options.extras_require]\nsocks =\n  pysocks"},
      {"setup.py", ""},
      {"libs/b/pyproject.toml", "[project]\nname = 'b'\ndependencies = ['d']"},
  });
  CHECK(recipe.manifests.at("requirements-dev.txt") == "-r requirements/base.txt\npytest\n\n");
  CHECK_THAT(recipe.manifests.at("requirements/base.txt"), holding("a==1  --hash"));
  CHECK(recipe.inputs.contains("pins.txt"));
  CHECK_THAT(text_of(recipe), holding("pip install pysocks d\n") && !holding("docs"));
  CHECK(step_with(recipe, "-e '.[socks]' -e ./libs/b").stage == Stage::source);
}

TEST_CASE("tox's dependencies count, but not those of its special environments") {
  const auto recipe = recipe_of(
      {{"tox.ini", "[testenv]\ndeps =\n  pytest # runner\n  old: six\n  -r{toxinidir}/more.txt\n  {[x]deps}"},
       {"more.txt", "mock"}});
  CHECK_THAT(text_of(recipe), holding("pip install -r more.txt\npip install pytest\n"));
}

TEST_CASE("extras that tox's commands install count too") {
  const auto recipe =
      recipe_of({{"tox.ini", "[testenv]\ncommands =\n  pip install -e .[d]\n  pytest {posargs}"},
                 {"pyproject.toml", "[project]\nname = 'a'\noptional-dependencies.d = ['served']"}});
  CHECK_THAT(text_of(recipe), holding("pip install served\n"));
}

TEST_CASE("the development list stands in for a test list") {
  const auto recipe = recipe_of(
      {{"setup.py", "setup(install_requires=['a[b]', \"c\"],\n extras_require={'dev': ['pytest']})"}});
  CHECK_THAT(text_of(recipe), holding("pip install 'a[b]' c pytest\n"));
  // Only running setup.py tells whether those were all.
  CHECK_FALSE(step_with(recipe, "-e '.[dev]'").may_fail);
}

TEST_CASE("pytest is added only for tests that need it") {
  const auto script = [](const std::string& test) {
    return text_of(recipe_of({{"requirements.txt", ""}, {"tests/test_a.py", test}}));
  };
  CHECK_THAT(script("def test_a(): pass"), holding("pip install pytest"));
  CHECK_THAT(script("import unittest"), !holding("pytest"));
}

TEST_CASE("a Python lockfile picks its manager, which obeys it") {
  const auto [more, manager, install] = GENERATE(table<Tree, std::string, std::string>({
      {{{"uv.lock", "name = \"a\""}, {".tool-versions", "uv 0.5.1"}}, "'uv==0.5.1.*'", "uv sync --frozen"},
      {{{"uv.lock", "name = \"other\""}}, "command -v uv", "uv sync --locked"},
      {{{"poetry.lock", ""}}, "command -v poetry", "poetry install --no-interaction --no-root"},
      {{{"pdm.lock", ""}}, "command -v pdm", "--frozen-lockfile --no-self"},
      {{{"Pipfile", ""}, {"Pipfile.lock", ""}}, "command -v pipenv", "pipenv verify && pipenv sync --dev"},
  }));
  const auto recipe =
      recipe_of(with({{"pyproject.toml", "[project]\nname = 'app'\ndependencies = ['A']"}}, more));
  CHECK(step_with(recipe, manager).stage == Stage::system);
  CHECK_THAT(text_of(recipe), holding(install) && holding("--no-deps -e ."));
  for (const auto& step : recipe.steps) {
    if (step.access == Access::package_manager)
      CHECK_THAT(step.script, holding("--only-binary") || holding("--no-build"));
  }
}

TEST_CASE("a Python extension is rebuilt when its source changes") {
  const auto in_c = recipe_of({{"setup.py", "setup(ext_modules=[])"}});
  CHECK_THAT(rebuilds_after(in_c, "src/fast.c").at(0), holding("--no-build-isolation --no-deps -e"));
  CHECK(rebuilds_after(in_c, "src/slow.py").empty());

  const auto in_rust =
      recipe_of({{"pyproject.toml", "[project]\nname = 'a'\n[build-system]\nrequires = ['maturin']"},
                 {"tests/test_a.py", ""},
                 {"rust/Cargo.toml", ""},
                 {"rust/src/lib.rs", ""}});
  CHECK(in_rust.image == "python:3.12");
  CHECK(in_rust.steps.front().command == "copy rust from rust:1");
  CHECK(rebuilds_after(in_rust, "rust/src/lib.rs").size() == 1);
}

}  // namespace sandbox::testing::recipes

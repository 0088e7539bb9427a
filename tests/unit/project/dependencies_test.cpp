#include "project/environment/dependencies.hpp"

#include "tests/support/catch.hpp"

namespace sandbox::environment {

TEST_CASE("only an edit of what is depended on calls for an install") {
  const auto [path, before, after, expected] = GENERATE(table<std::string, std::string, std::string, bool>({
      {"web/package.json", R"({"dependencies": {"a": "1"}})", R"({"dependencies": {"a": "2"}})", true},
      {"package.json", R"({"dependencies": {"a": "1", "b": "1"}})",
       R"({"scripts": {"test": "x"}, "dependencies": {"b": "1", "a": "1"}})", false},
      {"package.json", "{}", "{", true},
      {"pyproject.toml", "[project]\ndependencies = ['a>=1']", "[project]\ndependencies = ['a>=2']", true},
      {"pyproject.toml", "[tool.ruff]\nline-length = 80", "[tool.ruff]\nline-length = 99", false},
      {"setup.py", "setup(version='1', install_requires=['a>=1,<2'])",
       "setup(version='1', install_requires=['a>=1,<3'])", true},
      {"setup.py", "setup(version='1')", "setup(version='2')", false},
      {"requirements/test.txt", "a==1\n", "# Pinned.\r\na==1  # for b\r\n", false},
      {"dev-requirements.txt", "a==1\n", "a==2\n", true},
      {"yarn.lock", "a", "b", true},
      {"CMakeLists.txt", "a", "b", false},
      {"Cargo.toml", "a", "b", false},
  }));
  CAPTURE(path, after);
  CHECK(changes_dependencies(path, before, after) == expected);
}

}  // namespace sandbox::environment

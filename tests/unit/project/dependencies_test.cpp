#include "project/environment/dependencies/dependencies.hpp"

#include "tests/support/fake_backend.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE(
    "a dependency counts as not installed only if its installed version is one that an edit rules out") {
  const auto [path, before, now, expected] = GENERATE(table<std::string, std::string, std::string, Strings>({
      {"web/package.json", R"({"dependencies": {"a": "^0.1"}})", R"({"dependencies": {"a": "^0.2"}})", {"a"}},
      {"package.json", R"({"dependencies": {"a": "0.1.0"}})", R"({"dependencies": {"a": ">=0.1 <2"}})", {}},
      {"package.json",
       R"({"dependencies": {"a": "9"}})",
       R"({"version": "2", "dependencies": {"a": "9"}})",
       {}},
      {"package.json",
       R"({"dependencies": {"a": "file:1"}})",
       R"({"dependencies": {"a": "file:2"}})",
       {"package.json"}},
      {"package.json", "{}", "{", {"package.json"}},
      {"package-lock.json",
       "{}",
       R"({"packages": {"": {"version": "2"}, "node_modules/a": {"version": "0.1.5"}}})",
       {}},
      {"package-lock.json", "{}", R"({"packages": {"node_modules/a": {"version": "0.1.6"}}})", {"a"}},
      {"pyproject.toml",
       "dependencies = ['b-c>=1']",
       "dependencies = ['B_c[x] >=2,<3', 'absent>=1']",
       {"b-c"}},
      {"pyproject.toml", "b-c = \"^1.0\"", "b-c = \"^2.0\"", {"b-c"}},
      {"setup.py", "setup(version='1')", "setup(version='2', install_requires=['b.c~=1.2'])", {}},
      {"requirements/test.txt", "b-c==1.2\n", "# b-c==2\r\nb-c==1.2.0  # for d\r\n", {}},
      {"dev-requirements.txt", "b-c==1.2\n", "b-c==1.3\r\n", {"b-c"}},
      {"uv.lock", "", "name = \"b-c\"\nversion = \"2.0\"\nsource = { editable = \".\" }\n", {}},
      {"uv.lock", "", "name = \"b-c\"\nversion = \"2.0\"\nsource = { registry = \"x\" }\n", {"b-c"}},
      {"package.json", "{}", R"({"overrides": {"a": "0.2.0"}})", {"a", "package.json"}},
      {"package.json", "{}", R"({"overrides": {"b": {"a": "0.2.0"}}})", {"package.json"}},
      {"package.json", R"({"resolutions": {"**/a": "0.1.5"}})", "{}", {"package.json"}},
      {"package-lock.json",
       "{}",
       R"({"packages": {"node_modules/b/node_modules/a": {"version": "2.0.0"}}})",
       {"package-lock.json"}},
      {"package.json", "{}", R"({"dependencies": {"a": "0.1.5-beta.2"}})", {"a"}},
      {"package.json", R"({"dependencies": {"a": "0.1.5"}})", "{}", {"package.json"}},
      {"package.json", R"({"dependencies": {"a": "0.1.5"}})", R"({"peerDependencies": {"a": "*"}})", {}},
      {"package-lock.json",
       "{}",
       R"({"packages": {"node_modules/for-another-system": {"version": "1.0.0"}}})",
       {}},
      {"pyproject.toml", "b-c = \"1.2\"", "b-c = \"2.0.0\"", {"b-c"}},
      {"pyproject.toml", "b-c = \"1.2\"", "b-c = {version = \"^2.0\", extras = []}", {"b-c"}},
      {"pyproject.toml", "", "[build-system]\nrequires = ['b-c>=9']", {}},
      {"pyproject.toml", "dependencies = ['b-c']", "[tool.isort]\nknown_third_party = ['b-c']", {"b-c"}},
      {"requirements.txt", "", "long==4.9.0.90", {"long"}},
      {"requirements.txt", "", "long==4.9.0.80.0", {}},
      {"yarn.lock", "a", "b", {"yarn.lock"}},
  }));
  FakeGuest guest;
  guest.write("node_modules/a/package.json", R"({"version": "0.1.5"})");
  guest.write(".venv/lib/python3.12/site-packages/b_c-1.2.dist-info/METADATA", "");
  guest.write(".venv/lib/python3.12/site-packages/long-4.9.0.80.dist-info/METADATA", "");
  CAPTURE(path, now);
  REQUIRE(environment::lists_dependencies(path));
  auto [found, unlisted] = environment::find_mismatches({{path, before, now}}, INT64_MAX, guest);
  found.merge(unlisted);
  CHECK(Strings(found.begin(), found.end()) == expected);
}

}  // namespace sandbox::testing

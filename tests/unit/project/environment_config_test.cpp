#include "tests/support/environment_sources.hpp"

namespace sandbox::testing::sources {

TEST_CASE(".sandbox-mcp.json gives an image, packages, commands, variables and a test command") {
  const auto recipe =
      config_recipe(as_saved_on_windows(R"({ // ours
      "image": "node:22", "system_packages": ["libpq-dev"], "setup_commands": ["npm ci", "./tools/seed.sh"],
      "variables": {"PATH": "/opt/bin:${PATH}", "PRICE": "$5 $$ $HOME"}, "test_command": "npm test",
      "services": ["db"],
  })"),
                    {{"package-lock.json", ""},
                     {"src/main.js", ""},
                     {"tools/seed.sh", ". \"$(dirname \"$0\")/more.sh\" # src/note.txt\nnode tools/gen.js"},
                     {"tools/more.sh", "cc src/main.js"},
                     {"tools/gen.js", ""},
                     {"src/note.txt", ""}});
  CHECK(recipe.image == "node:22");
  CHECK(plan_of(recipe) == Strings{"system root: apt-get install libpq-dev", "source :/workspace npm ci",
                                   "source :/workspace ./tools/seed.sh"});
  CHECK(recipe.variables == Strings{"PATH=/opt/bin:${PATH}", "PRICE=$$5 $$ $$HOME"});
  CHECK(recipe.inputs ==
        Paths{kConfigFile, "package-lock.json", "tools/gen.js", "tools/more.sh", "tools/seed.sh"});
  CHECK(recipe.test_command == "npm test");
  CHECK_FALSE(recipe.wants_manifests);
  CHECK(config_recipe("{}").wants_manifests);
  CHECK(config_recipe(R"({"image": "node:22", /* last */ })").image == "node:22");
  CHECK_FALSE(config_recipe(R"({"setup_commands": []})").wants_manifests);
  CHECK(config_recipe(R"({"dockerfile": "./ci/D"})", {{"ci/D", "FROM ruby"}}).image == "ruby");
}

TEST_CASE("a fault in .sandbox-mcp.json names the key and the fix") {
  check_faults(config_recipe,
               {{"[]", "must be an object"},
                {"{\n\"image\" 1}", "line 2"},
                {R"({"setupCommands": []})", "'setupCommands' is not a key. Did you mean 'setup_commands'?"},
                {R"({"packages": []})", "Did you mean 'system_packages'?"},
                {R"({"network_mode": "enabled"})", "'network_mode' is not a key"},
                {R"({"\u001b[2J": 1})", "'\\x1b[2J'"},
                {R"({"setup_commands": "make"})", "'setup_commands' must be a list"},
                {R"({"variables": {"PORT": 80}})", "'variables' must be an object of strings"},
                {R"({"variables": {"A B": ""}})", "cannot hold 'A B'"},
                {R"({"system_packages": ["-o x"]})", "cannot hold '-o x'"},
                {R"({"image": "a", "dockerfile": "b"})", "keep one"},
                {R"({"dockerfile": "../Dockerfile"})", "'dockerfile' names no file"}});
}

TEST_CASE("the schema of .sandbox-mcp.json has the parser's keys") {
  const auto schema = Json::parse(std::ifstream(SANDBOX_MCP_SOURCE_DIR "/docs/sandbox-mcp.schema.json"));
  const auto keys = keys_at(schema, "/properties");
  CHECK(fault_of(config_recipe, R"({"x": 1})").ends_with("The keys are " + join(keys, ", ")));
  for (const auto& key : keys) {
    const auto example = Json::object({{key, schema["properties"][key]["examples"][0]}}).dump();
    CHECK(fault_of(config_recipe, example, {{"docker/test.Dockerfile", "FROM a"}}) == "no fault");
    CHECK(contains(fault_of(config_recipe, Json::object({{key, 1}}).dump()), "'" + key + "' must be"));
  }
}

}  // namespace sandbox::testing::sources

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/sources.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing::sources {
namespace {

using namespace environment;
using Tree = std::map<std::string, std::string>;
using Paths = std::set<std::string>;

constexpr const char* kDevcontainerFile = ".devcontainer/devcontainer.json";

ProjectFiles files_of(const Tree& tree) {
  Paths paths;
  for (const auto& [path, bytes] : tree) paths.insert(path);
  return {paths, [tree](const std::string& path) { return tree.at(path); }};
}

Recipe config_recipe(const std::string& text, Tree tree = {}) {
  tree[kConfigFile] = text;
  return from_config(files_of(tree), "/workspace");
}

Recipe dockerfile_recipe(const std::string& text, Tree tree = {}) {
  tree["Dockerfile"] = text;
  return from_dockerfile("Dockerfile", files_of(tree), "/workspace");
}

Recipe devcontainer_recipe(const std::string& text, Tree tree = {}) {
  tree[kDevcontainerFile] = text;
  return from_devcontainer(kDevcontainerFile, files_of(tree), "/workspace");
}

/// Each step as `stage user:workdir command`.
Strings plan_of(const Recipe& recipe) {
  const Strings stages{"system", "fetch", "install", "source"};
  Strings plan;
  for (const auto& step : recipe.steps) {
    plan.push_back(fmt::format("{} {}:{} {}", stages.at(static_cast<std::size_t>(step.stage)), step.user,
                               step.workdir, step.command));
  }
  return plan;
}

/// All that the cache's key covers.
std::string key_of(const Recipe& recipe, const Tree& tree) {
  auto parts = plan_of(recipe);
  append(parts, recipe.variables);
  for (const auto& step : recipe.steps) parts.push_back(step.script);
  for (const auto& [path, bytes] : recipe.manifests) parts.push_back(path + bytes);
  for (const auto& path : recipe.inputs) parts.push_back(tree.contains(path) ? path + tree.at(path) : path);
  return join(parts, "\n");
}

bool warns_of(const Recipe& recipe, const std::string& part) {
  return contains(join(recipe.warnings, "\n"), part);
}

std::string fault_of(Recipe (*read)(const std::string&, Tree), const std::string& text,
                     const Tree& tree = {}) {
  try {
    read(text, tree);
  } catch (const BadDocument& error) {
    return error.what();
  }
  return "no fault";
}

void check_faults(Recipe (*read)(const std::string&, Tree), const Tree& faults_by_text) {
  for (const auto& [text, part] : faults_by_text) {
    const auto fault = fault_of(read, text);
    CAPTURE(text, fault, part);
    CHECK(contains(fault, part));
  }
}

std::string as_saved_on_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char sign : text) saved += sign == '\n' ? "\r\n" : std::string(1, sign);
  return saved;
}

}  // namespace

TEST_CASE(".sandbox-mcp.json gives an image, packages, commands, variables and a test command") {
  const auto recipe =
      config_recipe(as_saved_on_windows(R"({ // ours
      "image": "node:22", "system_packages": ["libpq-dev"], "setup_commands": ["npm ci", "./tools/seed.sh"],
      "variables": {"PATH": "/opt/bin:${PATH}", "PRICE": "$5 $$ $HOME"}, "test_command": "npm test",
      "services": {"db": {}},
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
  CHECK(warns_of(recipe, "'services'"));
  CHECK_FALSE(recipe.wants_manifests);
  CHECK(config_recipe("{}").wants_manifests);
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

TEST_CASE("a Dockerfile's steps go through the stages, and its folder becomes the workspace") {
  const std::string text = R"(# syntax=docker/dockerfile:1
arg VERSION=22
from --platform=$BUILDPLATFORM node:${VERSION}-slim as Base
run apt-get update \
  # a comment

  && apt-get install make
workdir /app
copy package*.json ./
Run --mount=type=cache,target=/root/.npm ["npm", "ci"]
copy --chown=node . .
user node
run npm run build
cmd ["node"]
)";
  const Tree tree{{"package.json", "{}"}, {"package-lock.json", "1"}, {"index.js", ""}};
  const auto recipe = dockerfile_recipe(text, tree);
  CHECK(recipe.image == "node:22-slim");
  CHECK(recipe.user == "node");
  CHECK(plan_of(recipe) == Strings{"system root:/ apt-get update   && apt-get install make",
                                   "system root: mkdir -p /app", "install root: COPY package*.json ./",
                                   "install root:/app npm ci", "source root: ln -s /workspace /app",
                                   "source root: chown -R node /workspace",
                                   "source node:/workspace npm run build"});
  CHECK(recipe.manifests == Tree{{"package.json", "{}"}, {"package-lock.json", "1"}});
  CHECK(recipe.steps.at(3).access == Access::open);
  CHECK_FALSE(recipe.steps.at(3).may_fail);
  CHECK(recipe.steps.back().access == Access::registries);
  CHECK(recipe.steps.back().may_fail);
  CHECK(key_of(dockerfile_recipe(as_saved_on_windows(text), tree), tree) == key_of(recipe, tree));
}

TEST_CASE("source never comes early or enters the key, however a Dockerfile copies it") {
  const std::string copy =
      GENERATE("COPY . .", "COPY src ./src", "COPY src/ .", "ADD *.go ./", "COPY src /srv/code",
               "COPY *.go src ./", "RUN --mount=type=bind,target=. true");
  CAPTURE(copy);
  const auto text = "FROM a\nWORKDIR /app\n" + copy + "\nRUN make";
  Tree tree{{"go.sum", "1"}, {"main.go", "1"}, {"src/a.go", "1"}};
  const auto recipe = dockerfile_recipe(text, tree);
  const auto key = key_of(recipe, tree);
  CHECK(recipe.manifests.empty());
  CHECK(recipe.steps.back().stage == Stage::source);
  tree["main.go"] = tree["src/a.go"] = tree["src/new.go"] = tree["new.go"] = "2";
  CHECK(key_of(dockerfile_recipe(text, tree), tree) == key);
  tree["go.sum"] = "2";
  CHECK(key_of(dockerfile_recipe(text, tree), tree) != key);
}

TEST_CASE("a Dockerfile's variables are filled in as a builder would, and the image's are left to it") {
  const auto recipe = dockerfile_recipe(R"(ARG GLOBAL=g HIDDEN=h
FROM a
ARG GLOBAL
ARG V=v1.2.3
ENV A=1 B="two words" C='$A' D=\$A
ENV A=2 E=$A
ENV OLD some "quoted" text
ENV F=${NONE:-$GLOBAL}${A:+x}${NONE:+y} G=${V#v} H=${V%%.*} I=${HIDDEN-unset}
ENV PATH=/a:$PATH
ENV PATH="/b:${PATH}"
ARG A=3
ENV a.b=1
WORKDIR $GOPATH/src
RUN true)");
  CHECK(recipe.variables == Strings{"A=1", "B=two words", "C=$$A", "D=$$A", "A=2", "E=1",
                                    "OLD=some quoted text", "F=gx", "G=1.2.3", "H=v1", "I=unset",
                                    "PATH=/a:${PATH}", "PATH=/b:${PATH}"});
  auto of_step = Strings{"GLOBAL=g", "V=v1.2.3"};
  append(of_step, recipe.variables);
  CHECK(recipe.steps.back().variables == of_step);
  CHECK(recipe.steps.back().script == "cd /\"${GOPATH}\"/src\nexec /bin/sh -c true");
  CHECK(warns_of(recipe, "line 12: 'a.b' was left out"));
}

TEST_CASE("RUN takes here-documents, another shell, another escape and no network") {
  const auto recipe = dockerfile_recipe(
      "#escape=`\nFROM a\nRUN <<EOF\n# kept\nb \\\nEOF\nSHELL [\"bash\", \"-ec\"]\nRUN cat <<-'X' >f `\n && "
      "c\n\t$d\n\tX\n"
      "RUN --network=none echo '<<no' $((1<<2))");
  REQUIRE(recipe.steps.size() == 3);
  CHECK(recipe.steps[0].script == "exec /bin/sh -c '# kept\nb \\\n'");
  CHECK(recipe.steps[1].command == "cat <<-'X' >f  && c\n$d\nX");
  CHECK(recipe.steps[1].script.starts_with("exec bash -ec "));
  CHECK(recipe.steps[2].access == Access::offline);
}

TEST_CASE("COPY obeys .dockerignore, and leaves out with a warning what the sandbox does not get") {
  const auto recipe = dockerfile_recipe(
      "FROM a\nCOPY conf /etc/app\nCOPY .env none* /etc/\nRUN --mount=type=bind,src=uv.lock,dst=/uv.lock "
      "true",
      {{".dockerignore", "# no\r\n**/*.log\r\n/conf/old/\r\n!conf/kept.log\r\n"},
       {"conf/a", ""},
       {"conf/b.log", ""},
       {"conf/kept.log", ""},
       {"conf/old/c", ""},
       {"uv.lock", ""}});
  CHECK(recipe.manifests == Tree{{"conf/a", ""}, {"conf/kept.log", ""}, {"uv.lock", ""}});
  REQUIRE(recipe.warnings.size() == 1);
  CHECK(warns_of(recipe, "'.env' was left out"));
}

TEST_CASE("the folder with the manifests becomes the workspace, but a system folder is never replaced") {
  const Tree tree{{"package.json", ""}, {"a.js", ""}};
  CHECK(
      dockerfile_recipe("FROM a\nWORKDIR /app\nCOPY package.json .\nRUN npm i", tree).steps.back().command ==
      "ln -s /workspace /app");
  CHECK(dockerfile_recipe("FROM a\nWORKDIR /app\nCOPY package.json .\nWORKDIR web\nCOPY web .",
                          {{"package.json", ""}, {"web/a.js", ""}})
            .steps.back()
            .command == "ln -s /workspace /app");
  CHECK(plan_of(dockerfile_recipe("FROM a\nCOPY . .\nRUN make", tree)) ==
        Strings{"source root: ln -s /workspace/* /", "source :/workspace make"});
  CHECK(plan_of(dockerfile_recipe("FROM a\nWORKDIR /workspace\nCOPY package.json .\nCOPY . .", tree)) ==
        Strings{"system root: mkdir -p /workspace"});
}

TEST_CASE("a Dockerfile in a folder has that as its context only if it looks like it") {
  const auto link_for = [](const std::string& copies) {
    const Tree tree{{"api/Dockerfile", "FROM a\n" + copies + "\nCOPY . /app"},
                    {"api/own.ini", ""},
                    {"api/a.py", ""},
                    {"top.ini", ""}};
    return from_dockerfile("api/Dockerfile", files_of(tree), "/workspace").steps.back().command;
  };
  CHECK(link_for("") == "ln -s /workspace /app");
  CHECK(link_for("COPY top.ini /") == "ln -s /workspace /app");
  CHECK(link_for("COPY own.ini /") == "ln -s /workspace/api /app");
}

TEST_CASE("a user that a step makes does not own the workspace, and sudo runs a step as root") {
  const auto recipe = dockerfile_recipe("FROM a\nRUN useradd -m dev\nUSER dev\nRUN id\nRUN sudo id");
  CHECK(recipe.user == "root");
  CHECK(recipe.variables == Strings{"HOME=/home/dev"});
  CHECK(plan_of(recipe) ==
        Strings{"system root:/ useradd -m dev", "system dev:/ id", "system root:/ sudo id"});
  CHECK(warns_of(recipe, "the user 'dev'"));
  CHECK(warns_of(recipe, "use sudo"));
}

TEST_CASE("what a Dockerfile cannot have is refused by file and line") {
  std::string doubling = "FROM a\nENV A=x\n";
  for (int count = 0; count < 40; ++count) doubling += "ENV A=$A$A\n";
  std::string nested = "FROM a\nENV A=";
  for (int count = 0; count < 40; ++count) nested += "${A:-";
  check_faults(
      dockerfile_recipe,
      {{"", "Dockerfile: it has no FROM"},
       {"RUN a", "Dockerfile, line 1: only ARG"},
       {"FROM scratch", "line 1: FROM scratch"},
       {"FROM $NONE", "line 1: the image's name is empty"},
       {"FROM a AS b\nFROM c\nCOPY --from=b /x /", "line 3: files cannot be taken from another stage"},
       {"FROM a\nRUN --mount=from=b,target=/x true", "line 2: files cannot be taken"},
       {"FROM a\n\nRUN \\\n --mount=type=secret,id=x true", "line 3: no secret"},
       {"FROM a\nRUN --mount=type=ssh true", "no secret or SSH agent"},
       {"FROM a\nRUN --security=insecure true", "'--security'"},
       {"FROM a\nRUN --network=host true", "'--network'"},
       {"FROM a\nADD https://example.com/a.git#v1 /a", "RUN git clone"},
       {"FROM a\nADD --checksum=sha256:x https://example.com/a /a", "--checksum must be"},
       {"FROM a\nCOPY a", "needs a source and a destination"},
       {"FROM a\nRUN <<EOF\nb", "line 2: its here-document never ends"},
       {"FROM a\nENV A=\"b", "a quote is not closed"},
       {"FROM a\nENV A", "write ENV NAME=value"},
       {"FROM a\nSHELL bash", "SHELL takes a JSON list"},
       {"FROM a\nRUN b\n && c", "line 3: it does not start with an instruction"},
       {std::string("F\0R\0", 4), "save it as UTF-8"},
       {doubling, "KB"},
       {nested, "nested too deeply"}});
}

TEST_CASE("devcontainer.json is found in its standard places, in order") {
  Tree tree{{"sub/.devcontainer.json", ""}};
  CHECK_FALSE(find_devcontainer(files_of(tree)));
  for (const std::string path : {".devcontainer/b/devcontainer.json", ".devcontainer/a/devcontainer.json",
                                 ".devcontainer.json", ".devcontainer/devcontainer.json"}) {
    tree[path] = "";
    CHECK(find_devcontainer(files_of(tree)) == path);
  }
}

TEST_CASE("a devcontainer gives its variables, its user and its lifecycle commands in each form") {
  const auto recipe = devcontainer_recipe(as_saved_on_windows(R"({
    /* note */ "image": "node:22", "containerUser": "root", "remoteUser": "node", "workspaceFolder": "/code",
    "containerEnv": {"A": "${containerWorkspaceFolder}/$x", "B": "${localEnv:B:b}", "HOME": "${localEnv:HOME}"},
    "remoteEnv": {"PATH": "${containerEnv:PATH}:/x", "C": null},
    "postCreateCommand": {"one": "npm ci", "two": ["echo", "$A b"], "three": "sudo apt update && sudo apt install -y jq"},
    "updateContentCommand": ["make", "${containerEnv:A}"],
    "onCreateCommand": "ls ${containerWorkspaceFolder} ${X:-$$} ${containerEnv:A}",
    "postStartCommand": "serve",
  })"));
  CHECK(recipe.user == "node");
  CHECK(recipe.variables == Strings{"A=/workspace/$$x", "B=b", "PATH=${PATH}:/x"});
  CHECK(plan_of(recipe) ==
        Strings{"install root:/ sudo apt update && sudo apt install -y jq",
                "source root: ln -s /workspace /code", "source root: chown -R node /workspace",
                "source :/workspace ls /workspace ${X:-$$} ${A}", "source :/workspace make \"${A}\"",
                "source :/workspace npm ci", "source :/workspace echo '$''A b'"});
  CHECK_FALSE(recipe.wants_manifests);
  CHECK(warns_of(recipe, "host's variable 'B'"));
  CHECK(warns_of(recipe, "host's variable 'HOME'"));
}

TEST_CASE("a devcontainer can loosen nothing, and each try gets a warning") {
  const auto recipe =
      devcontainer_recipe(R"({"image": "a", "initializeCommand": "b", "mounts": ["c"], "privileged": true,
      "capAdd": ["d"], "securityOpt": ["e"], "runArgs": ["f"], "workspaceMount": "source=/,target=/host"})");
  for (const auto* key :
       {"initializeCommand", "mounts", "privileged", "capAdd", "securityOpt", "runArgs", "workspaceMount"})
    CHECK(warns_of(recipe, fmt::format("'{}' in {} was ignored", key, kDevcontainerFile)));
  CHECK(recipe.steps.empty());
  CHECK(recipe.wants_manifests);
  CHECK(devcontainer_recipe(R"({"privileged": false, "mounts": []})").warnings.empty());
}

TEST_CASE("a devcontainer's build has a context, arguments and a target") {
  const auto recipe = devcontainer_recipe(
      R"({"build": {"dockerfile": "Dockerfile", "context": "..", "args": {"V": "3", "W": "${localEnv:W}"}, "target": "DEV"}})",
      {{".devcontainer/Dockerfile",
        "ARG V=1 W=w\nFROM a:$V$W AS base\nRUN one\nFROM other\nRUN no\nFROM base AS dev\nCOPY r.txt /\nFROM "
        "b\nCOPY --from=dev / /"},
       {"r.txt", ""}});
  CHECK(recipe.image == "a:3w");
  CHECK(plan_of(recipe) == Strings{"system :/ one", "install root: COPY r.txt /"});
}

TEST_CASE("a devcontainer's compose service is merged from its files") {
  const auto recipe =
      devcontainer_recipe(R"({"dockerComposeFile": ["../compose.yml", "more.yml"], "service": "app"})",
                          {{"compose.yml", R"(
x-shared: &shared
  user: node
  environment: [A=1, B=$$2, FROM_HOST]
services:
  app:
    <<: *shared
    build: web
    privileged: true
    depends_on: [db]
    volumes: [".:/app", "/etc:/host"]
  db: {image: postgres}
)"},
                           {".devcontainer/more.yml", R"(
services:
  app:
    environment: {A: "${A:-3}"}
    build: {args: [V=9]}
    depends_on: {db: {condition: service_started}}
)"},
                           {"web/Dockerfile", "ARG V\nFROM node:$V"}});
  CHECK(recipe.image == "node:9");
  CHECK(recipe.user == "node");
  CHECK(recipe.variables == Strings{"A=3", "B=$$2"});
  for (const auto* part : {"'db'", "'privileged'", "'volumes'", "'FROM_HOST'"}) CHECK(warns_of(recipe, part));
}

TEST_CASE("features are one step before the source, in the order that is asked for") {
  const auto recipe = devcontainer_recipe(
      R"({"image": "a", "overrideFeatureInstallOrder": ["example.com/f/go"], "features": {
            "./own": {"my-option": "it's", "on": true}, "example.com/f/go:1": "1.22", "example.com/f/off": false,
            "example.com/f/docker-in-docker:2": {}, "git": "latest"}})",
      {{".devcontainer/own/devcontainer-feature.json", R"({"privileged": true})"},
       {".devcontainer/own/install.sh", ""},
       {".devcontainer/devcontainer-lock.json",
        R"({"features": {"example.com/f/go:1": {"resolved": "example.com/f/go@sha256:0"}}})"}});
  CHECK(plan_of(recipe) == Strings{"install root: install features example.com/f/go:1 ./own"});
  CHECK(recipe.steps.at(0).access == Access::open);
  CHECK(contains(recipe.steps.at(0).script, "add_feature example.com/f/go@sha256:0 'VERSION=1.22\n' ''\n"));
  CHECK(contains(recipe.steps.at(0).script, "ON=true\n' /workspace/.devcontainer/own\n"));
  CHECK(recipe.manifests.size() == 2);
  for (const auto* part : {"no container engine", "'git' was left out", "'privileged'"})
    CHECK(warns_of(recipe, part));
}

TEST_CASE("a fault in devcontainer.json names the key") {
  check_faults(devcontainer_recipe,
               {{"[]", "must be an object"},
                {R"({"image": 1})", "'image' must be a string"},
                {R"({"features": ["a"]})", "'features' must be an object"},
                {R"({"postCreateCommand": 1})", "'postCreateCommand' must be a command"},
                {R"({"build": {"context": "."}})", "'build' needs 'dockerfile'"},
                {R"({"build": {"dockerfile": "../../D"}})", "'build.dockerfile' leads out"},
                {R"({"build": {"dockerfile": "D"}})", ".devcontainer/D: the project has no such"},
                {R"({"dockerComposeFile": [], "service": "a"})", "'service' must name"},
                {R"({"features": {"./none": {}}})", "'./none' needs a folder"}});
}

TEST_CASE("a command that installs only a tool leaves the dependencies to the manifests") {
  const auto files = files_of({{"bin/setup", "#!/bin/sh\nbundle install"}});
  for (const auto* command :
       {"npm ci", "cd web && yarn", "pnpm install --frozen-lockfile", "pip3 install --user -r r.txt",
        "pip install -e '.[dev]'", "uv sync", "npm i -g pnpm && pnpm i", "corepack enable; yarn install",
        "./mvnw -q verify", "bin/setup"}) {
    CAPTURE(command);
    CHECK(reach_of(command, "", files).installs_dependencies());
  }
  for (const auto* command :
       {"npm install -g pnpm", "npm i -g yarn", "pip install pre-commit", "yarn --version", "mvn -v",
        "git config --global a b", "echo hi # npm ci", "pre-commit install"}) {
    CAPTURE(command);
    CHECK_FALSE(reach_of(command, "", files).installs_dependencies());
  }
}

}  // namespace sandbox::testing::sources

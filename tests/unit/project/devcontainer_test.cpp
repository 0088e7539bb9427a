#include "tests/support/environment_sources.hpp"

namespace sandbox::testing::sources {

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
  CHECK(recipe.start_steps.at(0).command == "serve");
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
  for (const auto* part : {"'privileged'", "'volumes'", "'FROM_HOST'"}) CHECK(warns_of(recipe, part));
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

#include "tests/support/environment_sources.hpp"

namespace sandbox::testing::sources {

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

TEST_CASE("a stage or an image that is copied from becomes one lender, which may have its own") {
  const auto recipe = dockerfile_recipe(
      "ARG V=2\nFROM tool:$V AS tool\nFROM a AS deps\nCOPY --from=tool /tool /bin/\nCOPY r.txt /\nRUN "
      "install\n"
      "FROM a\nRUN --mount=from=other,source=x,target=/y one\nCOPY --from=1 opt/*.so /lib/\nCOPY --from=DEPS "
      "/opt /opt",
      {{"r.txt", "left-pad"}});
  CHECK(plan_of(recipe) == Strings{"system root: COPY --from=other x /y", "system :/ one",
                                   "install root: COPY --from=1 opt/*.so /lib/",
                                   "install root: COPY --from=DEPS /opt /opt"});
  CHECK(recipe.steps[2].loan.value().paths == Strings{"/opt/*.so"});
  CHECK(recipe.inputs == Paths{"Dockerfile", "r.txt"});
  CHECK(recipe.manifests.empty());
  Strings images;
  for (const auto* lender : lenders_of(recipe)) images.push_back(lender->image);
  CHECK(images == Strings{"other", "a", "tool:2"});
}

TEST_CASE("what a Dockerfile cannot have is refused by file and line") {
  std::string doubling = "FROM a\nENV A=x\n";
  for (int count = 0; count < 40; ++count) doubling += "ENV A=$A$A\n";
  std::string nested = "FROM a\nENV A=";
  for (int count = 0; count < 40; ++count) nested += "${A:-";
  check_faults(dockerfile_recipe,
               {{"", "Dockerfile: it has no FROM"},
                {"RUN a", "Dockerfile, line 1: only ARG"},
                {"FROM scratch", "line 1: FROM scratch"},
                {"FROM $NONE", "line 1: the image's name is empty"},
                {"FROM a AS b\nCOPY . .\nFROM c\nCOPY --from=b /x /",
                 "line 4: the stage 'b' is built from the project's source"},
                {"FROM a AS b\nCOPY --from=B /x /", "line 2: the stage 'B' must come before this one"},
                {"FROM a\nCOPY --from=7 /x /", "the stage '7' must come before"},
                {"FROM a\nCOPY --from=b --parents /x /", "name each path"},
                {"FROM a\nCOPY --from=b $GOPATH/x /", "write it out"},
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

}  // namespace sandbox::testing::sources

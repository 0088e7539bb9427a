#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct ProjectRootsFixture : McpFixture {
  void link(const std::string& name, const std::string& target) const {
    std::filesystem::create_directory_symlink(target, folder / name);
  }
  void check_refused(const std::string& path) {
    for (const char* strategy : {"COPY_TO_SANDBOX", "READ_ONLY_BIND_MOUNT"}) {
      CAPTURE(path, strategy);
      CHECK(refusal("create_experiment", {{"project_path", path}, {"mount_strategy", strategy}}).code ==
            "UNAUTHORIZED_PATH");
    }
  }
  void check_admitted(const std::string& path) {
    check_fields(call("create_experiment", {{"project_path", path}}), {{"files_copied", 1}});
  }
};

TEST_CASE_METHOD(ProjectRootsFixture,
                 "project roots: home and its credential folders are refused by any route") {
  for (const std::string denied :
       {".ssh", ".aws", ".gnupg", ".kube", ".docker", ".config/gcloud", "Library/Keychains"}) {
    folder.write("home/" + denied + "/sub/file", "");
    check_refused(folder / ("home/" + denied));
  }
  link("to-keys", folder / "home/.ssh");
  link("to-home", folder / "home");
  for (const char* path : {"~", "~/", "~/.aws/sub"}) check_refused(path);
  for (const char* path : {"home", "home/.config/../.kube", "to-keys", "to-home", "to-home/.ssh/sub"}) {
    check_refused(folder / path);
  }
  CHECK(backend.objects.empty());

  folder.write("home/.config/gcloud-notes/file", "");
  check_admitted("~/.config/gcloud-notes");
}

TEST_CASE_METHOD(ProjectRootsFixture,
                 "project roots: the state directory, and what holds home, are refused") {
  check_refused(folder / "state");
  check_refused(folder.path());
}

TEST_CASE_METHOD(ProjectRootsFixture,
                 "project roots: denied ones cover subtrees and links, and home stays refused") {
  for (const char* file : {"vault/sub/file", "vault-2/file", "real/file"}) folder.write(file, "");
  link("shortcut", "vault");
  link("alias", "real");
  configure({{"SANDBOX_MCP_DENIED_PROJECT_ROOTS", folder / "vault" + "," + folder / "alias"}});
  for (const char* path : {"vault", "vault/sub", "shortcut", "alias", "real"}) check_refused(folder / path);
  check_refused("~");
  check_admitted(folder / "vault-2");
}

TEST_CASE_METHOD(ProjectRootsFixture,
                 "project roots: with allowed ones, only what really lies below is admitted") {
  for (const char* file : {"top/code/app/file", "top/code-2/file"}) folder.write(file, "");
  link("top/code/out", "../code-2");
  const auto roots = Json::array({folder / "top/code"});
  configure({{"SANDBOX_MCP_ALLOWED_PROJECT_ROOTS", roots.dump()}});
  for (const char* path : {"top/code-2", "top/code/out", "top/code/../code-2", "top/."})
    check_refused(folder / path);
  const auto error = refusal("create_experiment", {{"project_path", folder / "top"}});
  CHECK(error.code == "UNAUTHORIZED_PATH");
  check_fields(error.details, {{"path", folder / "top"}, {"allowed_roots", roots}});
  check_admitted(folder / "top/code/app");
}

}  // namespace
}  // namespace sandbox::testing

#include "core/policy/fixtures.hpp"
#include "project/changes/diff.hpp"
#include "project/changes/held_deletions.hpp"
#include "project/changes/side_files.hpp"
#include "project/files/enclosing_root.hpp"
#include "project/git/git_filters.hpp"
#include "tests/support/workspace_fixture.hpp"

namespace sandbox::testing {

using namespace project;

TEST_CASE_METHOD(WorkspaceFixture, "caches are known by their marks, going in and coming back") {
  const std::string tag = "Signature: 8a477f597d28d172789f06886806bc55\n";
  const std::map<std::string, std::string> tree{
      {"tagged/CACHEDIR.TAG", tag},    {"tagged/deep/x", ""},       {"unsigned/CACHEDIR.TAG", "no"},
      {"env/pyvenv.cfg", ""},          {"env/bin/python", ""},      {"service/pyvenv.cfg", ""},
      {"service/lib/site.py", ""},     {"service/main.py", ""},     {"src/venv/create.py", ""},
      {"out/CMakeCache.txt", ""},      {"out/CMakeFiles/x", ""},    {".tox/py/log", ""},
      {"my-store/v10/files/00/a", ""}, {"node_modules/a/b.js", ""}, {"fixtures/node_modules/a.js", ""},
      {"?/.m2/repository/a.jar", ""}};
  const Strings work{"fixtures/node_modules/a.js", "service/main.py", "src/venv/create.py",
                     "unsigned/CACHEDIR.TAG"};
  write("seed");
  init_repository();
  import();
  for (const auto& [path, content] : tree) guest.write(path, content);
  CHECK(changed(Keep::side_files_too) == work);
  Strings nameable;
  for (const auto& file : changes.side_files) nameable.push_back(file.path);
  CHECK(nameable ==
        Strings{"out/CMakeCache.txt", "out/CMakeFiles/x", "service/lib/site.py", "service/pyvenv.cfg"});

  guest.files.clear();
  std::filesystem::remove(folder / "project/seed");
  for (const auto& [path, content] : tree) write(path, content);
  import();
  CHECK(copied() == work);
}

TEST_CASE_METHOD(WorkspaceFixture,
                 "a tag makes a cache of a placeholder folder, but not of one with sources") {
  for (const char* path : {"spare/.gitkeep", "src/a.c"}) write(path);
  import();
  for (const std::string place : {"spare/", "src/"}) {
    guest.write(place + "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55");
  }
  CHECK(changed() == Strings{"src/CACHEDIR.TAG"});
}

TEST_CASE_METHOD(WorkspaceFixture, "test inputs, and more of what the project tracks, are no caches") {
  for (const char* path : {"cases/one/node_modules/a.js", "meta/a.egg-info/PKG-INFO"}) write(path, path);
  init_repository();
  git("add .");
  import();
  const Strings work{
      "cases/two/node_modules/a.js", "meta/b.egg-info/PKG-INFO",       "testdata/old.pyc",
      "tests/fixtures/.cache/x",     "tests/fixtures/venv/bin/python", "tests/fixtures/venv/pyvenv.cfg"};
  for (const auto& path : work) guest.write(path, "");
  for (const char* path : {".cache/x", "tests/fixtures/__pycache__/a.pyc"}) guest.write(path, "");
  CHECK(changed() == work);
}

TEST_CASE_METHOD(WorkspaceFixture,
                 "a cache is fetched only if it is named, and a written file in one is owed") {
  write("seed");
  init_repository();
  import();
  for (const char* path : {"src/.cache/a", "tools/pyvenv.cfg", "tools/bin/deploy.sh"}) guest.write(path, "");
  const auto side_files = [this](const Look& look) {
    changed(look);
    Strings paths;
    for (const auto& file : changes.side_files) paths.push_back(file.path + (file.is_owed ? " is owed" : ""));
    return paths;
  };
  CHECK(side_files({Keep::everything, {"src"}}).empty());
  CHECK(side_files({Keep::everything, {"src/.cache", "tools/bin/*.sh"}}) ==
        Strings{"src/.cache/a", "tools/bin/deploy.sh"});
  baseline.written = {"tools/bin/deploy.sh"};
  CHECK(side_files(Keep::diffable) == Strings{"tools/bin/deploy.sh is owed"});
}

TEST_CASE_METHOD(WorkspaceFixture,
                 "a file that was moved to an ignored place is owed, but a build's copy is not") {
  write(".gitignore", "build/\nout/\n");
  for (const char* path : {"moved", "deleted", "stays"}) write(path, path);
  init_repository();
  import();
  for (const char* path : {"moved", "deleted"}) guest.files.erase(path);
  guest.write("out/deep/tool", "moved");
  for (const std::string name : {"deleted", "stays"}) guest.write("build/" + name, name);
  changed(Keep::everything);
  REQUIRE(changes.side_files.size() == 1);
  CHECK(changes.side_files[0].path == "out/deep/tool");
  CHECK(changes.side_files[0].is_owed);
}

TEST_CASE_METHOD(WorkspaceFixture,
                 "a tracked file that the host lacks is a change, in spite of an ignore rule") {
  write(".gitignore", "dist/\nyarn.lock\n");
  for (const char* path : {"dist/index.js", "yarn.lock"}) write(path);
  init_repository();
  git("add --force .");
  for (const char* path : {"project/dist", "project/yarn.lock"}) std::filesystem::remove_all(folder / path);
  import();
  for (const char* path : {"dist/index.js", "dist/other.js", "yarn.lock"}) guest.write(path, "");
  CHECK(changed() == Strings{"dist/index.js", "yarn.lock"});
}

TEST_CASE_METHOD(WorkspaceFixture, "a repository's own folder stays out under any name") {
  for (const char* path : {"a", ".hg/hgrc", ".jj/repo/config"}) write(path);
  git("init -q --separate-git-dir .bare");
  import();
  CHECK(copied() == Strings{"a"});
}

TEST_CASE_METHOD(WorkspaceFixture, "a look fetches a large file only if it may have been moved") {
  write("old", std::string(kMaxTextBytes + 1, 'x'));
  import();
  guest.files.erase("old");
  guest.write("new", std::string(kMaxTextBytes + 1, 'x'));
  guest.write("data.db", std::string(kMaxTextBytes + 2, 'y'));
  changed();
  CHECK(changed() == Strings{"data.db", "new", "old"});
  CHECK(changes.changes.at(1).is_stored());
  CHECK(guest.reads == 1);
}

TEST_CASE_METHOD(WorkspaceFixture, "a secret's name that the image brought is not the agent's work") {
  write("seed");
  guest.write(".env", "A=1");
  import();
  CHECK(changed().empty());
  CHECK(changes.side_files.empty());
}

TEST_CASE_METHOD(WorkspaceFixture, "the sandbox's ignore files replace the host's") {
  write(".gitignore", "*.a\n");
  write("sub/.gitignore", "*.b\n");
  init_repository();
  write(".git/info/exclude", "*.private\n");
  import();
  for (const char* path : {"x.a", "x.private", "sub/x.b", "new/x.c"}) guest.write(path, "");
  CHECK(changed() == Strings{"new/x.c"});

  guest.write(".gitignore", "");
  guest.files.erase("sub/.gitignore");
  guest.write("new/.gitignore", "*.c\n");
  CHECK(changed() == Strings{".gitignore", "new/.gitignore", "sub/.gitignore", "sub/x.b", "x.a"});
}

TEST_CASE_METHOD(WorkspaceFixture, "a nested repository goes by its own rules") {
  for (const char* path : {"a.gen", "lib/a.gen", "lib/private"}) write(path);
  write(".gitignore", "*.gen\n");
  init_repository();
  git("init -q lib");
  write("lib/.git/info/exclude", "private\n");
  import();
  CHECK(copied() == Strings{".gitignore", "lib/a.gen"});
}

TEST_CASE_METHOD(WorkspaceFixture, "a new PEM file is a change only if it holds only certificates") {
  write("seed");
  import();
  guest.write("ca.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
  guest.write("key.pem", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n");
  CHECK(changed() == Strings{"ca.pem"});
  REQUIRE(changes.side_files.size() == 1);
  CHECK(changes.side_files.front().is_owed);
}

TEST_CASE("test data is known by its folders") {
  for (const char* path : {"testdata/key.pem", "a/__fixtures__/.env", "src/test/resources/.env",
                           "tests/certs/a.key", "test/key.pem", "Test-Data/x/id_rsa"}) {
    CAPTURE(path);
    CHECK(is_in_test_data(path));
  }
  for (const char* path : {"key.pem", "config/test.key", "latest/key.pem", "tests/.env", "data/.env"}) {
    CAPTURE(path);
    CHECK_FALSE(is_in_test_data(path));
  }
}

TEST_CASE("a PEM file with anything but certificates is a secret") {
  const std::string certificate = "-----BEGIN CERTIFICATE-----\r\nAAAA\r\n-----END CERTIFICATE-----\r\n";
  for (const char* before :
       {"", "\xEF\xBB\xBF", "# Issuer: A\n\n", "A Root\n======\n", "Certificate:\n  Data:\n"}) {
    CHECK(holds_only_certificates(std::string(before).append(certificate).append(certificate)));
  }
  for (const char* after :
       {"-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----\n", "TOKEN=a\n", "AAAA\n",
        "# -----BEGIN PRIVATE KEY-----\n", "-----BEGIN CERTIFICATE-----\nAAAA\n"}) {
    CHECK_FALSE(holds_only_certificates(certificate + after));
  }
  CHECK_FALSE(holds_only_certificates(""));
}

TEST_CASE("a glob names a side file only if it spells out what is excluded") {
  const SideFile file{.path = "web/dist/a.js", .excluded_root = "web/dist"};
  for (const char* glob : {"dist", "web/dist/*", "web/dist/a.js", "**/dist/**"})
    CHECK(is_named(file, {glob}));
  for (const char* glob : {"web", "*", "web/*", "*.js", "other"}) CHECK_FALSE(is_named(file, {glob}));
}

TEST_CASE("a deletion waits for the content that may be its other half") {
  const FileVersion version{.size = 5, .digest = "d"};
  const std::vector<Change> changes{
      {"data/old", version}, {"flat", FileVersion{.size = 1}}, {"flat/new", {}, version}};
  using Paths = std::set<std::string>;
  CHECK(hold_deletions(changes, {}, {}).empty());
  CHECK(hold_deletions(changes, {"data/new"}, {}) == Paths{"data/old", "flat", "flat/new"});
  CHECK(hold_deletions(changes, {"data/new"}, {"data", "flat"}) == Paths{"data/old"});
}

TEST_CASE("the last attribute that matches names a file's filter") {
  GitFilters filters;
  filters.add(
      {"",
       "# *.c filter=x\r\n*.bin filter=lfs -text\r\nsmall.bin -filter\r\n*.rc working-tree-encoding=UTF-16"});
  filters.add({"vault", "*.bin filter=crypt\n"});
  CHECK(filters.filter_of("a/b.bin") == "lfs");
  CHECK(filters.filter_of("vault/b.bin") == "crypt");
  CHECK(filters.filter_of("a.rc") == kEncodingFilter);
  CHECK(filters.filter_of("small.bin").empty());
  CHECK(filters.filter_of("a.c").empty());
}

TEST_CASE_METHOD(WorkspaceFixture, "a root is named if its settings bear on the project") {
  const auto [mark, text, own, is_named_root] = GENERATE(table<std::string, std::string, std::string, bool>({
      {"package.json", R"({"workspaces": ["*"]})", "package.json", true},
      {"package.json", "{}", "package.json", false},
      {"pnpm-workspace.yaml", "", "main.go", false},
      {"Cargo.toml", "[workspace]\r\n", "Cargo.toml", true},
      {"go.work", "", "go.mod", true},
      {"go.mod", "", "a.go", true},
      {"go.mod", "", "go.mod", false},
      {"conftest.py", "", "tests/test_a.py", true},
      {"pyproject.toml", "[tool.pytest.ini_options]\n", "pyproject.toml", true},
      {"setup.cfg", "[flake8]\n", "a.py", false},
      {"pom.xml", "<modules>", "pom.xml", true},
      {"settings.gradle.kts", "", "build.gradle.kts", true},
  }));
  CAPTURE(mark, own);
  settings.home = folder / "home";
  write(mark, text);
  write("parts/a/" + own);
  init_repository();
  const auto notice = notice_of_enclosing_root({.project_path = folder / "project/parts/a"}, settings);
  CHECK(contains(notice.value_or(""), folder / "project\" and workdir \"parts/a\"") == is_named_root);
}

}  // namespace sandbox::testing

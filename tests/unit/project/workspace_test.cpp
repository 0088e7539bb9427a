#include <random>
#include <set>

#include "project/changes/change_view.hpp"
#include "project/changes/diff.hpp"
#include "project/changes/patch.hpp"
#include "project/files/artifact_search.hpp"
#include "tests/support/workspace_fixture.hpp"

namespace sandbox::testing {

using namespace project;

TEST_CASE_METHOD(WorkspaceFixture,
                 "random ignore rules keep out exactly what git ignores, going in and coming back") {
  std::mt19937 random(GENERATE(range(0U, 40U)));
  const auto pick = [&](const Strings& choices) { return choices[random() % choices.size()]; };
  const auto rules = [&] {
    std::string text;
    for (int line = 0; line < 4; ++line) {
      text += pick({"", "", "!", "/", "!/", "**/", "#"}) +
              pick({"a", "b", "*", "*.c", "x.?", "a/b", "a/*", "a/**", "a/**/x.c", "[ab]", "y\\ z", ".*h"}) +
              pick({"\n", "\n", "/\n", " \n", "\r\n"});
    }
    return text;
  };
  Strings files;
  for (const std::string place : {"", "a/", "b/", "a/a/", "a/b/", "b/a/b/"}) {
    for (const char* name : {"x.c", "y z", ".h"}) write(files.emplace_back(place + name));
  }
  for (const std::string place : {"", "a/"}) write(place + ".gitignore", rules());
  CAPTURE(folder.read("project/.gitignore"), folder.read("project/a/.gitignore"));
  init_repository();
  git("ls-files -z --others --exclude-standard >../listed");
  const auto listed = folder.read("listed");
  std::set<std::string> expected;
  for (const auto path : split(listed, '\0')) {
    if (!path.empty()) expected.emplace(path);
  }

  import();
  CHECK(copied() == Strings(expected.begin(), expected.end()));

  std::erase_if(expected, [](const auto& path) { return path.ends_with(".gitignore"); });
  std::erase_if(baseline.entries,
                [](const auto& entry) { return !entry.path.ends_with(".gitignore") && entry.path != "a"; });
  for (const auto& path : files) guest.write(path, "new");
  CHECK(changed() == Strings(expected.begin(), expected.end()));
}

TEST_CASE_METHOD(
    WorkspaceFixture,
    "in a repository only ignore rules count, and tracked files beat them but not the secret list") {
  for (const char* path : {"out/forced", "out/other", "src/build/tracked", "src/build/untracked", "dist/x",
                           ".env.example", "a.pem"})
    write(path);
  write(".gitignore", "out/\n");
  init_repository();
  git("add -f out/forced src/build/tracked .env.example a.pem");
  import();
  CHECK(copied() == Strings{".env.example", ".gitignore", "dist/x", "out/forced", "src/build/tracked",
                            "src/build/untracked"});

  for (const char* path :
       {"out/forced", "out/new", "src/build/new", "src/build/new.pyc", "dist/new", ".env", ".git/config"})
    guest.write(path, "x");
  CHECK(changed() == Strings{"dist/new", "out/forced", "src/build/new"});
  for (const char* path : {"out/forced", "src/build/new", "new/folder/file"}) {
    CHECK_FALSE(why_no_change(baseline, path));
  }
  CHECK(changes.excluded_paths == Strings{".env", "out/new", ".git/", "src/build/new.pyc"});
  CHECK(why_no_change(baseline, "out/new") == Exclusion::ignored);
  CHECK(why_no_change(baseline, "node_modules/new") == Exclusion::cache);
  CHECK(why_no_change(baseline, "new/.env") == Exclusion::secret);
}

TEST_CASE_METHOD(WorkspaceFixture, "only files with a new stamp are fetched, and a touch is no change") {
  for (const char* path : {"edited", "touched", "untouched", "deleted"}) write(path, "one\n");
  import();
  CHECK(changed().empty());
  CHECK(guest.reads == 0);

  guest.write("edited", "two\nthree\n");
  guest.files.erase("deleted");
  CHECK(changed() == Strings{"deleted", "edited"});
  CHECK(changed() == Strings{"deleted", "edited"});
  CHECK(guest.reads == 1);
  guest.write("touched", "one\n");
  CHECK(changed() == Strings{"deleted", "edited"});
  CHECK(stats_of(changes).insertions == 2);
  CHECK(stats_of(changes).deletions == 2);
}

TEST_CASE_METHOD(WorkspaceFixture, "files that the image brought are no changes") {
  write("mine");
  guest.write("theirs/deep/file", "x");
  import();
  CHECK(changed().empty());
  guest.files.erase("theirs/deep/file");
  CHECK(changed() == Strings{"theirs/deep/file"});
}

TEST_CASE_METHOD(WorkspaceFixture, "a view is cut to fit and says so, while its totals stay whole") {
  write("seed");
  import();
  for (int number = 0; number < 30; ++number) guest.write("file" + std::to_string(number), "line\n");
  changed();
  const auto view = view_changes("id", changes,
                                 {.include_diffs = true,
                                  .max_files = 5,
                                  .bytes_per_list = 40,
                                  .bytes_of_changes = 680,
                                  .max_file_bytes = 99},
                                 contents);
  CHECK(view.truncated);
  CHECK(view.totals.insertions == 30);
  CHECK(view.created == Strings{"file0", "file1", "file10", "file11"});
  CHECK(view.changes.size() == 5);
  CHECK(view.changes.front().diff == "--- /dev/null\n+++ b/file0\n@@ -0,0 +1 @@\n+line\n");
  CHECK(view.changes.at(2).diff->ends_with("[... diff cut ...]\n"));
  CHECK(view.changes.back().diff == std::nullopt);
}

TEST_CASE_METHOD(WorkspaceFixture,
                 "a generated giant costs no edit its place in the patch, which names what it leaves out") {
  write("z.txt");
  import();
  settings.max_project_bytes = 10;
  guest.write("a\ngiant", std::string(10, 'x'));
  guest.write("z.txt", "edit\n");
  CHECK(changed(Keep::everything) == Strings{"a\ngiant", "z.txt"});
  std::string patch;
  write_patch(changes, "", omission_warnings(changes), contents, [&](auto bytes) { patch += bytes; });
  CHECK(contains(patch, "a?giant\ndiff --git a/z.txt b/z.txt\n"));
  CHECK(patch.ends_with("+edit\n"));
}

TEST_CASE_METHOD(WorkspaceFixture, "a large file is fetched for the patch, but not for a look") {
  write("seed");
  import();
  guest.write("data.db", std::string(kMaxTextBytes + 1, 'x'));
  CHECK(changed() == Strings{"data.db"});
  CHECK(guest.reads == 0);
  CHECK(changed(Keep::everything) == Strings{"data.db"});
  CHECK(omission_warnings(changes).empty());
}

TEST_CASE_METHOD(WorkspaceFixture, "a token added to .npmrc after the files were chosen still stays out") {
  write(".npmrc", "fund=false\n");
  const auto selection = select_files({.project_path = folder / "project"}, {}, settings);
  write(".npmrc", "fund=false\n_authToken=hunter2\n");
  import_project(folder / "project", selection, guest, contents, settings);
  CHECK(guest.files.at(".npmrc").content == "fund=false\n");
}

TEST_CASE_METHOD(WorkspaceFixture, "artifact patterns match as a shell's do, and each that fails says why") {
  for (const char* path : {"a.log", ".hidden.log", "dist/b.log", "dist/deep/c.log", "dist/d.js"}) {
    guest.write(path, "");
  }
  const auto found = [&](const Strings& patterns) {
    Strings paths;
    for (const auto& file : find_artifacts(patterns, guest, settings).files) paths.push_back(file.path);
    return paths;
  };
  CHECK(found({"*.log", "./a.log"}) == Strings{"a.log"});
  CHECK(found({"**/*.log"}) == Strings{"a.log", "dist/b.log", "dist/deep/c.log"});
  CHECK(found({"dist/*"}) == Strings{"dist/b.log", "dist/d.js"});
  CHECK(find_artifacts({"", "/etc/x", "../x", "dist", "none"}, guest, settings).skipped.size() == 5);
}

}  // namespace sandbox::testing

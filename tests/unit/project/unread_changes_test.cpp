#include "project/results/unread_changes.hpp"

#include "project/results/builds.hpp"
#include "project/results/leftovers.hpp"
#include "tests/support/catch.hpp"

namespace sandbox::project {
namespace {

using Use = EditedFile::Use;

TestSummary after_edits(std::vector<EditedFile> files, TestOutcome outcome = TestOutcome::passed) {
  TestSummary summary{.outcome = outcome};
  note_unread(summary, std::move(files), 100);
  return summary;
}

TEST_CASE("unread changes: a pass stands unless no edited source file was read") {
  CHECK(after_edits({}).outcome == TestOutcome::passed);
  CHECK(after_edits({{"README.md", Use::unread}, {"index.d.ts", Use::unread}}).outcome ==
        TestOutcome::passed);
  CHECK(after_edits({{"a.c", Use::unread}, {"b.js", Use::read}}).outcome == TestOutcome::passed);
  CHECK(after_edits({{"a.c", Use::unknown}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"generated.js", Use::unread, 100}}).outcome == TestOutcome::passed);

  CHECK(after_edits({{"a.c", Use::unread}, {"package.json", Use::read}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"a.c", Use::unread}, {"test/a.js", Use::read}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"tests/a.rs", Use::unread}}).outcome == TestOutcome::unknown);
  CHECK(after_edits({{"a.c", Use::unread}}, TestOutcome::failed).outcome == TestOutcome::failed);
}

TEST_CASE("unread changes: an edit that an earlier run read does not vouch for a later one") {
  const auto outcome_after = [](const std::vector<std::int64_t>& run_ends) {
    TestSummary summary{.outcome = TestOutcome::passed};
    note_unread(summary, {{"app.js", Use::read, 10}, {"lib.c", Use::unread, 30}}, 100, run_ends);
    return summary.outcome;
  };
  CHECK(outcome_after({5}) == TestOutcome::passed);
  CHECK(outcome_after({5, 20}) == TestOutcome::unknown);
  CHECK(outcome_after({5, 20, 40}) == TestOutcome::unknown);
}

TEST_CASE("unread changes: source code is listed first") {
  CHECK(after_edits({{"NOTES", Use::unread}, {"b.js", Use::read}, {"src/a.c", Use::unread}}).unread_changes ==
        std::vector<std::string>{"src/a.c", "NOTES"});
}

TEST_CASE("leftovers: a built file is known by the path of its source") {
  using Pairs = std::vector<std::pair<const char*, const char*>>;
  for (const auto& [built, source] : Pairs{{"dist/tax.js", "src/tax.ts"},
                                           {"packages/a/lib/esm/x/tax.mjs", "packages/a/src/x/tax.ts"},
                                           {"lib/tax.js", "src/tax.js"},
                                           {"src/tax.o", "src/tax.c"},
                                           {"build/CMakeFiles/t.dir/src/tax.cpp.o", "src/tax.cpp"},
                                           {"target/classes/shop/Tax.class", "src/main/java/shop/Tax.java"},
                                           {"shop/tax.cpython-312-x86_64-linux-gnu.so", "shop/tax.pyx"}}) {
    INFO(built);
    CHECK(is_built_from(built, source));
  }
  for (const auto& [built, source] : Pairs{{"scripts/index.js", "src/index.ts"},
                                           {"dist/b/index.js", "src/a/index.ts"},
                                           {"packages/b/dist/tax.js", "packages/a/src/tax.ts"},
                                           {"lib/other/index.js", "src/index.js"},
                                           {"lib/other/tax.rb", "lib/tax.rb"},
                                           {"src/tax.h", "src/tax.c"}}) {
    INFO(built);
    CHECK_FALSE(is_built_from(built, source));
  }
}

TEST_CASE("leftovers: only what a test can load or start is a built file") {
  const auto language = [](const char* path, std::uint32_t permissions) {
    return runnable_language_of({.path = path, .permissions = permissions});
  };
  for (const auto* program : {"suite", "build/test.out", "build/test.exe"}) {
    CHECK(language(program, 0755) == "native");
    CHECK(language(program, 0644).empty());
  }
  CHECK(language("build/libtax.so.1", 0644) == "native");
  CHECK(language("bin/Tax.dll", 0644) == language_of("Tax.cs"));
  for (const auto* other : {"build/tax.o", "build/config.h", "dist/tax.d.ts", "build/index.html"})
    CHECK(language(other, 0755).empty());
}

TEST_CASE("leftovers: in a fork, age goes by the seconds that the image kept") {
  constexpr std::int64_t kSecond = 1'000'000'000;
  const auto is_old = [](std::int64_t built_ns, Use use) {
    const BuiltFile built{.file = {.modified_ns = built_ns, .changed_ns = 9 * kSecond}};
    return built.is_older_than({.file = {"a.c", use, 8 * kSecond}, .modified_ns = 2 * kSecond});
  };
  CHECK(is_old(kSecond, Use::read));
  CHECK(is_old(2 * kSecond, Use::unread));
  CHECK_FALSE(is_old(2 * kSecond, Use::read));
  CHECK_FALSE(is_old(3 * kSecond, Use::unread));
}

}  // namespace
}  // namespace sandbox::project

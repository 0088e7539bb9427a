#include <sys/stat.h>

#include "store/files/flushing.hpp"
#include "store/schema.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

struct ContentsFixture {
  ContentsFixture() { store::flush_new_contents(); }

  TemporaryFolder folder;
  store::StateDirectory state{folder / "state"};
  Stored stored = state.put(source_of("the real bytes"));
  std::string name = "state/contents/" + stored.digest.substr(0, 2) + "/" + stored.digest.substr(2);
};

}  // namespace

TEST_CASE_METHOD(ContentsFixture, "a damaged content is an error, until the same bytes are stored again") {
  const std::string damage = GENERATE("", "the real", "the fake bytes", "the real bytes and more");
  folder.write(name, damage);
  CHECK_FALSE(state.has_whole(stored));
  const auto error = error_of([&] { state.get(stored.digest); });
  CHECK(contains(error.message, "is damaged"));
  CHECK_FALSE(may_pass(error));
  state.put(source_of("the real bytes"));
  CHECK(state.get(stored.digest) == "the real bytes");
}

TEST_CASE_METHOD(ContentsFixture, "damage that leaves a content's size and time is mended after a read") {
  const auto time = std::filesystem::last_write_time(folder / name);
  folder.write(name, "the fake bytes");
  std::filesystem::last_write_time(folder / name, time);
  CHECK(code_of([&] { state.get(stored.digest); }) == "STORAGE_ERROR");
  state.put(source_of("the real bytes"));
  CHECK(state.get(stored.digest) == "the real bytes");
}

TEST_CASE_METHOD(ContentsFixture, "a missing content is named as such") {
  std::filesystem::remove(folder / name);
  CHECK(contains(error_of([&] { state.get(stored.digest); }).message, "is missing"));
}

TEST_CASE_METHOD(ContentsFixture, "a content that another writer has not flushed is flushed by the next") {
  const auto is_sealed = [&] {
    struct stat status{};
    return ::stat((folder / name).c_str(), &status) == 0 && store::is_sealed(status);
  };
  folder.write(name, "the real bytes");
  CHECK_FALSE(is_sealed());
  state.put(source_of("the real bytes"));
  store::flush_new_contents();
  CHECK(is_sealed());
}

TEST_CASE_METHOD(ContentsFixture, "only a full or busy database is worth another try") {
  const auto database = store::open_database(state);
  database->run_script("CREATE TABLE scratch (bytes BLOB NOT NULL); PRAGMA max_page_count = 1");
  CHECK(may_pass(error_of([&] { database->run("INSERT INTO scratch VALUES (zeroblob(1000000))"); })));
  CHECK_FALSE(may_pass(error_of([&] { database->run("INSERT INTO scratch VALUES (NULL)"); })));
  CHECK_FALSE(may_pass(error_of([&] { database->run("INSERT INTO absent VALUES (1)"); })));
}

}  // namespace sandbox::testing

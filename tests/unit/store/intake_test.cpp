#include <set>

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "store/files/flushing.hpp"
#include "store/files/state_directory.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

struct IntakeFixture {
  static constexpr int kFiles = 500;
  static std::string text_of(int number) { return number == 400 ? "" : fmt::format("file {}\n", number); }
  static std::string digest_of(int number) { return sha256_of(text_of(number)); }

  IntakeFixture() { take_in(); }

  /// Each file's stamp is its number.
  void take_in() {
    const auto intake = state.begin_intake("/project");
    for (int number = 1; number <= kFiles; ++number) intake->put(source_of(text_of(number)), number);
    intake->finish();
    store::flush_new_contents();
  }

  std::optional<Stored> recall(std::int64_t stamp, const std::string& project = "/project") {
    return state.begin_intake(project)->recall(stamp);
  }

  Strings packs() const {
    Strings names;
    for (const auto& entry : std::filesystem::directory_iterator(state.packs_path()))
      names.push_back("state/packs/" + entry.path().filename().string());
    return names;
  }

  void check_readable(int last) const {
    for (int number = 1; number <= last; ++number) REQUIRE(state.get(digest_of(number)) == text_of(number));
  }

  std::int64_t remove_after(int last) const {
    std::set<std::string> used;
    for (int number = 1; number <= last; ++number) used.insert(digest_of(number));
    return state.remove_contents([&](const std::string& digest) { return !used.contains(digest); });
  }

  TemporaryFolder folder;
  store::StateDirectory state{folder / "state"};
};

}  // namespace

TEST_CASE_METHOD(IntakeFixture, "many small contents share one pack, and are not stored twice") {
  if (const bool loses_seal = GENERATE(false, true); loses_seal) store::break_seal(folder / packs().front());
  take_in();
  CHECK(packs().size() == 1);
  CHECK_FALSE(std::filesystem::exists(state.content_path(digest_of(kFiles))));
  check_readable(kFiles);
  CHECK(contains(error_of([&] { state.get(digest_of(0)); }).message, "is missing"));
}

TEST_CASE_METHOD(IntakeFixture, "a stamp recalls its content, for its own project, while that is stored") {
  CHECK(recall(300) == Stored{digest_of(300), 9});
  CHECK_FALSE(recall(kFiles + 1));
  CHECK_FALSE(recall(300, "/other"));
  remove_after(200);
  CHECK(recall(200));
  CHECK_FALSE(recall(300));
}

TEST_CASE_METHOD(IntakeFixture, "a damaged pack gives no wrong bytes, and the same files mend it") {
  const auto name = packs().front();
  auto bytes = folder.read(name);
  const auto time = std::filesystem::last_write_time(folder / name);
  const auto kept = GENERATE_COPY(bytes.size(), bytes.size() - 3, std::size_t{100}, std::size_t{0});
  bytes[bytes.find("file 300")] = 'F';
  folder.write(name, bytes.substr(0, kept));
  std::filesystem::last_write_time(folder / name, time);

  CHECK(code_of([&] { state.get(digest_of(300)); }) == "STORAGE_ERROR");
  CHECK_FALSE(recall(300));
  take_in();
  check_readable(kFiles);
  remove_after(0);
  CHECK(packs().empty());
}

TEST_CASE_METHOD(IntakeFixture, "a pack that a power cut has damaged is not sealed for its whole contents") {
  const auto name = packs().front();
  auto bytes = folder.read(name);
  bytes[bytes.find("file 300")] = 0;
  folder.write(name, bytes);

  recall(200);
  store::flush_new_contents();
  take_in();
  check_readable(kFiles);
}

TEST_CASE_METHOD(IntakeFixture, "a pack is written anew only once much of it is unused") {
  const auto before = packs();
  CHECK(remove_after(kFiles - 5) == 0);
  CHECK(packs() == before);
  CHECK(remove_after(200) > 0);
  check_readable(200);
  CHECK(code_of([&] { state.get(digest_of(201)); }) == "STORAGE_ERROR");
  remove_after(0);
  CHECK(packs().empty());
  CHECK(std::filesystem::is_empty(state.stamps_path()));
}

}  // namespace sandbox::testing

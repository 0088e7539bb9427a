#include "core/base/digest.hpp"
#include "net/egress/downloads/cache.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

struct CacheFixture {
  void keep(const std::string& key, std::size_t bytes, bool is_private = false) const {
    net::DownloadCache::Draft draft(cache, key, is_private);
    draft.add(std::string(bytes, 'x'));
    draft.commit();
  }
  std::string file_of(const std::string& key) const { return folder / sha256_of(key); }

  TemporaryFolder folder;
  net::DownloadCache cache{folder.path(), 1000};
};

}  // namespace

TEST_CASE_METHOD(CacheFixture, "the download cache gives back only whole files") {
  keep("whole", 3, true);
  const auto entry = cache.find("whole");
  std::string bytes;
  read_all(entry.value().file.get(), [&](std::string_view more) { bytes += more; });
  CHECK(bytes == "xxx");
  CHECK(entry.value().is_private);

  net::DownloadCache::Draft(cache, "dropped", false).add("x");
  keep("too large", 501);
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  std::filesystem::resize_file(file_of("whole"), std::filesystem::file_size(file_of("whole")) - 1);
  CHECK_FALSE(cache.find("whole"));
}

TEST_CASE_METHOD(CacheFixture, "a full download cache drops what was used longest ago") {
  auto time = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
  for (const auto* key : {"a", "b", "c"}) {
    keep(key, 250);
    std::filesystem::last_write_time(file_of(key), time += std::chrono::minutes(1));
  }
  CHECK(cache.find("a"));
  keep("d", 250);
  CHECK_FALSE(cache.find("b"));
  for (const auto* key : {"a", "c", "d"}) CHECK(cache.find(key));
}

}  // namespace sandbox::testing

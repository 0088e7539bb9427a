#include <filesystem>
#include <set>

#include "tests/fuzz/target.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCorpus = SANDBOX_MCP_SOURCE_DIR "/tests/fuzz/corpus";

void replay(Check check, const fs::path& folder) {
  REQUIRE_FALSE(fs::is_empty(folder));
  for (const auto& entry : fs::directory_iterator(folder)) {
    INFO(entry.path().string());
    std::ifstream file(entry.path(), std::ios::binary);
    REQUIRE(file.is_open());
    const std::string input{std::istreambuf_iterator<char>(file), {}};
    CHECK_NOTHROW(check(input));
  }
}

TEST_CASE("fuzz: every target has a corpus, and every corpus a target") {
  std::set<std::string> folders;
  for (const auto& entry : fs::directory_iterator(kCorpus)) folders.insert(entry.path().filename());
  std::set<std::string> names;
  for (const auto& [name, check] : targets()) names.insert(name);
  CHECK(names == folders);
}

TEST_CASE("fuzz: the properties hold for the seeds, and for all that once broke them") {
  for (const auto& [name, check] : targets()) replay(check, fs::path(kCorpus) / name);
}

TEST_CASE("fuzz: the properties hold for the output of real test runners") {
  replay(targets().at("test_report"), SANDBOX_MCP_SOURCE_DIR "/tests/unit/test_report/fixtures");
}

}  // namespace
}  // namespace sandbox::fuzz

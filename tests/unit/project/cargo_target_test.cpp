#include "project/files/cargo_target.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE("of a Cargo target folder, only the records and outputs of downloaded crates are lent") {
  const TemporaryFolder folder;
  const std::string end = GENERATE("\n", "\r\n");
  const auto package = [&](const std::string& name, const std::string& source) {
    return "[[package]]" + end + "name = \"" + name + "\"" + end + "version = \"1.0.0\"" + end + source + end;
  };
  const std::string downloaded = "source = \"registry+https://crates.test/index\"";
  const LentFolder target{folder / "target", "/workspace/target"};
  CHECK(project::lend_compiled_crates(target).empty());

  folder.write("Cargo.lock", package("own", "") + package("own-macros", downloaded) + package("patched", "") +
                                 package("patched", downloaded));
  for (const std::string record : {"own-01", "own-macros-02", "patched-03", "unknown-04"}) {
    folder.write("target/debug/.fingerprint/" + record + "/lib", "");
    folder.write("target/debug/build/" + record + "/out/part.o", "");
  }
  const auto lent = project::lend_compiled_crates(target);
  REQUIRE(lent.size() == 3);
  CHECK(lent[0].only == Strings{"debug/.fingerprint/own-macros-02", "CACHEDIR.TAG", ".rustc_info.json"});
  CHECK(lent[1].target == "/workspace/target/debug/deps");
  CHECK(lent[2].target == "/workspace/target/debug/build/own-macros-02");
}

}  // namespace sandbox::testing

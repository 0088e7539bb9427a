#include "project/results/failure_paths.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/fake_backend.hpp"

namespace sandbox::testing {
namespace {

TEST_CASE("a failure's file is found from the workspace's top") {
  FakeGuest guest;
  for (const auto* path : {"a_test.go", "cart/a_test.go", "t/a.js", "apps/web/t/a.js", "libs/x.py",
                           "src/test/java/shop/CartTest.java", "src/test/java/mall/CartTest.java"}) {
    guest.write(path, "");
  }
  guest.write("go.mod", "// the shop\r\nmodule example.com/cart\r\n");
  guest.write("apps/api/t/a.js", "it('adds tax')");
  guest.write("apps/web/package.json", R"({"name": "@shop/web"})");
  const auto resolved = [&](TestFailure failure, const std::string& workdir = "") {
    std::vector failures{std::move(failure)};
    project::resolve_failure_paths(failures, "/srv", workdir, guest);
    return failures[0].file.value();
  };
  CHECK(resolved({.file = "a_test.go", .package = "example.com/cart"}) == "a_test.go");
  CHECK(resolved({.file = "a_test.go", .package = "example.com/cart/cart"}) == "cart/a_test.go");
  CHECK(resolved({.file = "t/a.js", .package = "apps/api"}) == "apps/api/t/a.js");
  CHECK(resolved({.file = "t/a.js", .package = "@shop/web"}) == "apps/web/t/a.js");
  CHECK(resolved({.name = "cart › adds tax", .file = "t/a.js"}) == "apps/api/t/a.js");
  CHECK(resolved({.file = "t/a.js"}, "apps/web") == "apps/web/t/a.js");
  CHECK(resolved({.file = "t/a.js", .is_from_top = true}, "apps/web") == "t/a.js");
  CHECK(resolved({.file = "../../libs/x.py"}, "apps/web") == "libs/x.py");
  CHECK(resolved({.file = "CartTest.java", .package = "shop.CartTest.adds"}) ==
        "src/test/java/shop/CartTest.java");
  CHECK(resolved({.file = "/srv/libs/x.py"}) == "libs/x.py");
  CHECK(resolved({.file = "CartTest.java"}) == "CartTest.java");
}

}  // namespace
}  // namespace sandbox::testing

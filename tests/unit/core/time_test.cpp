#include "core/base/time.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE("an engine's time is read to the millisecond, in any zone") {
  const auto read = [](const std::string& text) { return format_time(parse_time(text).value()); };
  CHECK(read("2026-03-04T05:06:07.089999999Z") == "2026-03-04T05:06:07.089Z");
  CHECK(read("2026-03-04T05:06:07.5+01:00") == "2026-03-04T04:06:07.500Z");
  CHECK(read("2026-03-04T05:06:07Z") == "2026-03-04T05:06:07.000Z");
  CHECK(!parse_time("yesterday"));
}

}  // namespace sandbox::testing

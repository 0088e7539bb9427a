#include "core/base/image_check.hpp"

#include <fstream>

#include "core/base/file_formats.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

std::string image_file(const std::string& name) {
  std::ifstream file(SANDBOX_MCP_SOURCE_DIR "/tests/unit/core/images/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST_CASE("images: one is shown only whole, and up to 8000 pixels on a side") {
  const std::string ending = GENERATE(".png", ".jpeg", ".gif", ".webp", "-lossless.webp", "-alpha.webp");
  CAPTURE(ending);
  const auto widest = image_file("widest" + ending);
  const auto type = binary_format_of(widest).value().mime_type;

  CHECK(why_not_shown(type, widest) == std::nullopt);
  CHECK(why_not_shown(type, widest + "padding") == std::nullopt);
  CHECK(contains(why_not_shown(type, image_file("too-tall" + ending)).value_or(""), "1 by 8001 pixels"));
  for (std::size_t size = 0; size < widest.size(); ++size) {
    CAPTURE(size);
    REQUIRE(why_not_shown(type, widest.substr(0, size)) == "it is cut off or damaged");
  }
}

}  // namespace
}  // namespace sandbox::testing

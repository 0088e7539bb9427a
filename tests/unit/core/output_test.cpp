#include "core/model/output.hpp"

#include <random>

#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE("colours and overwritten progress lines are removed") {
  CHECK(strip_terminal_codes("\x1b[1;31mred\x1b[0m\r\n10%\r20%\rdone\n\x1b]0;title\aend\r") ==
        "red\ndone\nend");
  CHECK(strip_terminal_codes("\x1b]8;;link\x1b\\text\x1b") == "text");
  CHECK(strip_terminal_codes("\x1b]never ends\nnext") == "\nnext");
}

TEST_CASE("each stray byte becomes one replacement character") {
  CHECK(to_utf8("é\xff€\xe2\x82") == "é\uFFFD€\uFFFD\uFFFD");
  for (const char* bytes : {"\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe0\x80\x80"}) {
    CHECK_FALSE(is_utf8(bytes));
  }
}

TEST_CASE("output that fits is shown whole, and one byte more is cut") {
  CapturedOutput output;
  output.append(std::string(200, 'x'), 1000);
  CHECK(output.excerpt(200).text == std::string(200, 'x'));
  CHECK_FALSE(output.excerpt(200).truncated);
  CHECK(output.excerpt(199).truncated);
}

TEST_CASE("however output is chunked and cut, its ends survive in bounded space with whole characters") {
  std::mt19937 random(GENERATE(range(0U, 200U)));
  const auto up_to = [&](std::size_t most) {
    return std::uniform_int_distribution<std::size_t>(1, most)(random);
  };
  const Strings alphabet{"a", "é", "€", "😀"};
  std::string text = "<";
  for (auto count = up_to(3000); count > 0; --count) text += alphabet[up_to(4) - 1];
  text += ">";
  const auto capture_limit = 100 + up_to(3000);
  const auto shown_limit = 100 + up_to(3000);

  CapturedOutput output;
  std::size_t most_held = 0;
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    size = up_to(300);
    output.append(text.substr(at, size), capture_limit);
    most_held = std::max(most_held, output.head.size() + output.tail.size());
  }
  output.shrink_to(capture_limit);
  const auto shown = output.excerpt(shown_limit);

  CHECK(most_held <= capture_limit * 3 / 2);
  CHECK(output.total_bytes == std::ssize(text));
  CHECK(shown.text.size() <= shown_limit);
  CHECK(shown.truncated == (text.size() > std::min(capture_limit, shown_limit)));
  CHECK((is_utf8(shown.text) && !contains(shown.text, "\uFFFD")));
  const auto lines = split(shown.text, '\n');
  CHECK((text.starts_with(lines.front()) && lines.front().starts_with('<')));
  CHECK((text.ends_with(lines.back()) && lines.back().ends_with('>')));
  if (shown.truncated) {
    CHECK(lines.at(1) == "[... " + std::to_string(text.size() - lines.front().size() - lines.back().size()) +
                             " bytes omitted ...]");
  }
}

}  // namespace sandbox::testing

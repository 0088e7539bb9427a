// The input is an --env-file, and then a value in one.
#include "app/settings/env_file.hpp"

#include "core/base/text.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Result<Environment> parse(std::string_view text) {
  try {
    return app::parse_env_file(text, "settings.env");
  } catch (const Error& error) {
    require(error.code == ErrorCode::invalid_argument, "a bad file is an invalid argument");
    require(is_utf8(error.message) && error.message.size() <= 100, "a refusal has no room to show the line");
    return tl::unexpected<Error>(error);
  }
}

std::string write_quoted(const Environment& variables) {
  std::string text;
  for (const auto& [name, value] : variables) {
    text.append(name).append("=\"");
    for (const char letter : value) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter;
    }
    text += "\"\n";
  }
  return text;
}

std::string as_from_windows(std::string_view text) {
  std::string converted(text.starts_with(kByteOrderMark) ? "" : kByteOrderMark);
  for (const auto line : split(text, '\n')) converted.append(line).append("\r\n");
  return converted;
}

bool gives(std::string_view text, const Environment& variables) {
  const auto parsed = parse(text);
  return parsed && *parsed == variables;
}

void check(std::string_view input) {
  const Environment one{{"NAME", std::string(input.substr(0, input.find_first_of("\r\n")))}};
  require(gives(write_quoted(one), one), "quotes hold any line");

  const auto variables = parse(input);
  if (!variables) return;
  require(gives(write_quoted(*variables), *variables), "variables survive a round trip");
  require(gives(as_from_windows(input), *variables), "CRLF and a byte-order mark make no difference");
}

const Target target("env_file", check);

}  // namespace
}  // namespace sandbox::fuzz

#include "app/settings/env_file.hpp"

#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox::app {

Environment parse_env_file(std::string_view text, const std::string& file_name) {
  static const RE2 assignment(
      R"re((?:export\s+)?([A-Za-z_]\w*)\s*=(?:\s*"((?:[^"\\]|\\.)*)"\s*|\s*'([^']*)'\s*|(\s*[^"'\s].*?)??)(?:\s+#.*)?)re",
      RE2::Latin1);
  static const RE2 escape(R"(\\(["\\]))", RE2::Latin1);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} is UTF-16. Save it as UTF-8.", file_name));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);

  Environment variables;
  int number = 0;
  for (const auto raw : split(text, '\n')) {
    ++number;
    const std::string line(trim(raw));
    // A lone CR would hide the lines behind it in a comment or a value.
    const bool is_one_line = line.find('\r') == std::string::npos;
    if (line.empty() || (is_one_line && line.starts_with('#'))) continue;
    std::string name;
    std::string double_quoted;
    std::string single_quoted;
    std::string bare;
    if (!is_one_line || !RE2::FullMatch(line, assignment, &name, &double_quoted, &single_quoted, &bare)) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("Line {} of {} is not NAME=value. Keep each on one line, and close its quotes.",
                              number, file_name));
    }
    RE2::GlobalReplace(&double_quoted, escape, "\\1");
    variables[name] = double_quoted.append(single_quoted).append(trim(bare));
  }
  return variables;
}

Environment read_env_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  const auto take = [&](std::string_view bytes) {
    text += bytes;
    if (std::ssize(text) > kMiB) {
      throw Error(ErrorCode::invalid_argument, path + " is over 1MB, too large for an --env-file.");
    }
  };
  if (!file || !read_all(file.get(), take)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("Cannot read --env-file {}: {}.", path, std::generic_category().message(errno)));
  }
  return parse_env_file(text, path);
}

}  // namespace sandbox::app

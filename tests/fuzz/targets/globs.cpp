// The input's first line is a path, and each other line a glob.
#include "core/base/globs.hpp"

#include "core/base/error.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

std::vector<std::string> tidy(std::string_view lines) {
  std::vector<std::string> written;
  while (!lines.empty()) written.push_back(take_line(lines));
  try {
    return read_globs("include", written, "/workspace");
  } catch (const Error& error) {
    require(error.code == ErrorCode::invalid_argument, "a bad glob is an invalid argument");
    require(is_utf8(error.message) && error.message.size() <= 400, "a refusal is short, valid UTF-8");
    return {};
  }
}

void check_glob(const std::string& glob, const std::string& path) {
  const auto names = split(glob, '/');
  require(!glob.empty() && std::ranges::find(names, "..") == names.end(), "a glob stays inside the project");
  if (!glob_names(glob, path)) return;
  require(glob_covers(glob, path + "/inner"), "what names a folder covers what is in it");
  for (auto folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
    require(glob_may_reach_into(glob, std::string(folder)), "a walk never skips the way to a match");
  }
}

void check(std::string_view input) {
  // No path holds a NUL.
  input = input.substr(0, input.find('\0'));
  // Matching takes time in proportion to the path too, and the globs are what is tested.
  const auto path = normalise_path(take_line(input).substr(0, 64)).substr(1);
  const auto globs = tidy(input);
  require(globs.size() <= 500, "braces stand for a bounded number of globs");
  if (path.empty()) return;
  for (const auto& glob : globs) check_glob(glob, path);
  require(glob_names("/" + path, path), "a path names itself, whatever signs it holds");
}

const Target target("globs", check);

}  // namespace
}  // namespace sandbox::fuzz

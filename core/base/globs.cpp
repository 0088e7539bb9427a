#include "core/base/globs.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/bad_argument.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox {
namespace {

constexpr std::size_t kMaxGlobs = 500;

/// Stops a little past `kMaxGlobs`.
void add_expansions(const std::string& glob, std::vector<std::string>& expanded) {
  static const RE2 braces(R"((?s)(.*?)\{([^{}]*,[^{}]*)\}(.*))", RE2::Latin1);
  std::string before;
  std::string choices;
  std::string after;
  if (!RE2::FullMatch(glob, braces, &before, &choices, &after)) return expanded.push_back(glob);
  for (const auto choice : split(choices, ',')) {
    if (expanded.size() <= kMaxGlobs) add_expansions(fmt::format("{}{}{}", before, choice, after), expanded);
  }
}

bool is_anchored(std::string_view glob) { return glob.find('/') != std::string_view::npos; }

std::string_view from_top(std::string_view glob) { return glob.substr(glob.starts_with('/') ? 1 : 0); }

}  // namespace

std::vector<std::string> expand_braces(const std::string& argument, const std::vector<std::string>& globs) {
  std::vector<std::string> expanded;
  for (const auto& glob : globs) add_expansions(glob, expanded);
  if (expanded.size() <= kMaxGlobs) return expanded;
  throw bad_argument(argument, fmt::format("stands for over {} globs: give fewer", kMaxGlobs));
}

std::vector<std::string> read_globs(const std::string& argument, const std::vector<std::string>& globs,
                                    std::string_view top) {
  auto expanded = expand_braces(argument, globs);
  for (auto& glob : expanded) glob = std::string(trim(glob));
  std::erase(expanded, "");
  for (auto& glob : expanded) {
    const auto names = split(glob, '/');
    if (glob.starts_with('!') || std::ranges::find(names, "..") != names.end()) {
      throw bad_argument(
          argument,
          fmt::format("cannot hold '{}': give globs inside the project, without '..' or a leading '!'",
                      abbreviate(glob, 80)));
    }
    const bool starts_at_top = glob.starts_with('/') || glob.starts_with("./");
    if (!top.empty() && is_within(glob, top)) glob.erase(0, top.size());
    glob = normalise_path(glob);
    if (glob == "/") glob += '*';
    if (!starts_at_top) glob.erase(0, 1);
  }
  return expanded;
}

std::vector<std::string> read_choice(const std::string& argument, const std::vector<std::string>& globs,
                                     std::string_view top) {
  auto chosen = read_globs(argument, globs, top);
  if (chosen.empty() && !globs.empty())
    throw bad_argument(argument, "is blank: name a file, or leave it out for all");
  return chosen;
}

bool glob_names(const std::string& glob, const std::string& path) {
  // Taken literally too, since names such as `[id].tsx` are common.
  const auto name = base_name(path);
  if (!is_anchored(glob)) return glob == name || glob_matches(glob, std::string(name));
  return from_top(glob) == path || path_matches(from_top(glob), path, DotFiles::matched);
}

bool glob_covers(const std::string& glob, std::string_view path) {
  for (; !path.empty(); path = parent_of(path)) {
    if (glob_names(glob, std::string(path))) return true;
  }
  return false;
}

bool any_glob_covers(const std::vector<std::string>& globs, std::string_view path) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return glob_covers(glob, path); });
}

bool glob_may_reach_into(std::string_view glob, const std::string& folder) {
  return !is_anchored(glob) || is_within(from_top(glob), folder) ||
         may_match_under(from_top(glob), folder, DotFiles::matched);
}

}  // namespace sandbox

#include "project/environment/sources/dockerfile/context.hpp"

#include <map>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::environment {
namespace {

/// The topmost of `path` and its folders that the glob matches.
std::optional<std::string> part_matching(const std::string& glob, std::string_view path) {
  if (glob.empty()) return "";
  std::optional<std::string> part;
  for (; !path.empty(); path = parent_of(path)) {
    if (path == glob || path_matches(glob, path, DotFiles::matched)) part = path;
  }
  return part;
}

/// The last rule that matches decides.
bool is_docker_ignored(const Strings& rules, const std::string& path) {
  bool is_ignored = false;
  for (const auto& rule : rules) {
    const bool is_exception = rule.starts_with('!');
    if (is_ignored != is_exception) continue;
    const auto glob = normalise_path(trim(std::string_view(rule).substr(is_exception ? 1 : 0))).substr(1);
    if (!glob.empty() && part_matching(glob, path)) is_ignored = !is_exception;
  }
  return is_ignored;
}

}  // namespace

BuildContext::BuildContext(const ProjectFiles& files, std::string folder, const std::string& dockerfile)
    : files_(files), folder_(std::move(folder)) {
  const auto own = dockerfile + ".dockerignore";
  const auto text = files.text(files.has(own) ? own : join_path(folder_, ".dockerignore"));
  for (const auto line : split(text, '\n')) {
    if (!trim(line).empty() && !line.starts_with('#')) ignore_rules_.emplace_back(trim(line));
  }
}

std::vector<BuildContext::Match> BuildContext::find(const std::string& glob, const Strings& excluded) const {
  const auto wanted = normalise_path(glob).substr(1);
  const auto fixed = wanted.substr(0, wanted.find_first_of("*?[\\"));
  auto rules = ignore_rules_;
  append(rules, excluded);
  std::map<std::string, Match> by_name;
  for (const auto& path : files_.under(folder_)) {
    const auto name = path.substr(folder_.empty() ? 0 : folder_.size() + 1);
    const auto part = name.starts_with(fixed) ? part_matching(wanted, name) : std::nullopt;
    if (!part || is_docker_ignored(rules, name)) continue;
    by_name.try_emplace(*part, Match{.name = *part, .is_folder = *part != name})
        .first->second.files.push_back(path);
  }
  std::vector<Match> matches;
  matches.reserve(by_name.size());
  for (auto& [name, match] : by_name) matches.push_back(std::move(match));
  return matches;
}

}  // namespace sandbox::environment

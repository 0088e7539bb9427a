#include "project/git/outer_rules.hpp"

#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::project {
namespace {

/// Nothing if it matches no path below `way`, which leads from its file's folder.
std::optional<std::string> pattern_within(std::string_view way, std::string_view pattern) {
  const bool is_anchored = pattern.find('/') < pattern.size() - 1;
  if (!is_anchored || way.empty()) return std::string(pattern);
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  for (const auto name : split(way, '/')) {
    const auto end = pattern.find('/');
    if (pattern.substr(0, end) == "**") return std::string(pattern);
    if (end >= pattern.size() - 1 || !path_matches(pattern.substr(0, end), name, DotFiles::matched))
      return std::nullopt;
    pattern.remove_prefix(end + 1);
  }
  return "/" + std::string(pattern);
}

}  // namespace

std::string rules_within(const std::string& prefix, const std::vector<IgnoreFile>& files, RuleKind kind) {
  std::string text;
  for (const auto& file : files) {
    const auto way = std::string_view(prefix).substr(
        std::min(prefix.size(), file.folder.empty() ? 0 : file.folder.size() + 1));
    for (const auto written :
         split(std::string_view(file.text).substr(file.text.starts_with("\uFEFF") ? 3 : 0), '\n')) {
      auto line = trim(written);
      const std::string sign = line.starts_with('!') ? "!" : "";
      line.remove_prefix(sign.size());
      if (line.empty() || line.starts_with('#')) continue;
      const auto end =
          std::min(line.size(), kind == RuleKind::attributes ? line.find_first_of(" \t") : line.size());
      if (const auto pattern = pattern_within(way, line.substr(0, end)))
        text.append(sign).append(*pattern).append(line.substr(end)).push_back('\n');
    }
  }
  return text;
}

}  // namespace sandbox::project

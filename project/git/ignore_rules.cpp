#include "project/git/ignore_rules.hpp"

#include <algorithm>
#include <ranges>

#include "core/base/paths.hpp"
#include "project/git/spelling.hpp"

namespace sandbox::project {
namespace {

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  const bool present = text.starts_with(prefix);
  if (present) text.remove_prefix(prefix.size());
  return present;
}

bool strip_suffix(std::string_view& text, char suffix) {
  const bool present = text.ends_with(suffix);
  if (present) text.remove_suffix(1);
  return present;
}

}  // namespace

void IgnoreRules::add(const IgnoreFile& file) {
  std::string_view text = file.text;
  strip_prefix(text, "\xEF\xBB\xBF");
  for (auto line : split(text, '\n')) {
    strip_suffix(line, '\r');
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (line.starts_with('#')) continue;
    Rule rule{.negated = strip_prefix(line, "!"), .folders_only = strip_suffix(line, '/')};
    rule.anchored = line.find('/') != std::string_view::npos;
    strip_prefix(line, "/");
    rule.pattern = common_pattern(line, likeness_);
    if (rule.anchored && line.find("**") == std::string_view::npos)
      rule.slashes = std::ranges::count(line, '/');
    if (!line.empty()) by_folder_[common_spelling(file.folder, likeness_)].push_back(std::move(rule));
  }
}

bool IgnoreRules::ignores(const std::string& written_path, bool is_folder) const {
  if (by_folder_.empty()) return false;
  const auto path = common_spelling(written_path, likeness_);
  const std::string name(base_name(path));
  // The deepest file that has an opinion decides, and within it the last rule.
  for (std::string_view folder = path; !folder.empty();) {
    folder = parent_of(folder);
    const auto found = by_folder_.find(folder);
    if (found == by_folder_.end()) continue;
    const auto relative = std::string_view(path).substr(folder.empty() ? 0 : folder.size() + 1);
    const auto slashes = std::ranges::count(relative, '/');
    for (const auto& rule : std::views::reverse(found->second)) {
      if ((rule.folders_only && !is_folder) || rule.slashes.value_or(slashes) != slashes) continue;
      // Most rules fail on the last name, which takes no longer in a deep tree.
      if (rule.anchored && !glob_matches(std::string(base_name(rule.pattern)), name)) continue;
      if (rule.anchored ? path_matches(rule.pattern, relative, DotFiles::matched)
                        : glob_matches(rule.pattern, name)) {
        return !rule.negated;
      }
    }
  }
  return false;
}

}  // namespace sandbox::project

#include "project/git/git_filters.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox::project {

void GitFilters::add(const IgnoreFile& attributes) {
  static const RE2 rule(R"re((?:\xEF\xBB\xBF)?\s*(?:"([^"]+)"|([^\s#!]\S*))(\s.*))re", RE2::Latin1);
  static const RE2 filter(R"(\s(?:filter=(\S+)|[-!]filter(?:\s|$)))", RE2::Latin1);
  static const RE2 encoding(R"(\sworking-tree-encoding=)", RE2::Latin1);
  for (const auto line : split(attributes.text, '\n')) {
    std::string quoted;
    std::string bare;
    std::string settings;
    if (!RE2::FullMatch(std::string(line), rule, &quoted, &bare, &settings)) continue;
    const auto pattern = quoted + bare;
    if (RE2::PartialMatch(settings, encoding)) {
      rules_of(std::string(kEncodingFilter)).add({attributes.folder, pattern});
    }
    std::string name;
    if (!RE2::PartialMatch(settings, filter, &name)) continue;
    for (auto& [other, rules] : by_filter_) {
      if (other != kEncodingFilter) rules.add({attributes.folder, "!" + pattern});
    }
    if (!name.empty()) rules_of(name).add({attributes.folder, pattern});
  }
}

std::string GitFilters::filter_of(const std::string& path) const {
  for (const auto& [name, rules] : by_filter_) {
    if (rules.ignores(path, false)) return name;
  }
  return "";
}

}  // namespace sandbox::project

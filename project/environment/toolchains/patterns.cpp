#include "project/environment/toolchains/patterns.hpp"

#include "project/files/compiled_pattern.hpp"

namespace sandbox::environment {

using project::compiled_pattern;

bool matches(const std::string& text, const std::string& pattern) {
  return RE2::FullMatch(text, *compiled_pattern(pattern));
}

bool mentions(const std::string& text, const std::string& pattern) {
  return RE2::PartialMatch(text, *compiled_pattern(pattern));
}

Strings captures(const std::string& text, const std::string& pattern) {
  const auto expression = compiled_pattern(pattern);
  Strings found;
  re2::StringPiece rest(text);
  for (std::string group; RE2::FindAndConsume(&rest, *expression, &group);) found.push_back(group);
  return found;
}

std::string capture(const std::string& text, const std::string& pattern) {
  std::string group;
  RE2::PartialMatch(text, *compiled_pattern(pattern), &group);
  return group;
}

std::string without(std::string text, const std::string& pattern) {
  RE2::GlobalReplace(&text, *compiled_pattern(pattern), "");
  return text;
}

std::string pattern_under(const std::string& folder) {
  return folder.empty() ? "" : RE2::QuoteMeta(folder) + "/";
}

}  // namespace sandbox::environment

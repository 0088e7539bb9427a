#include "project/environment/toolchains/patterns.hpp"

#include <re2/re2.h>

namespace sandbox::environment {

bool matches(const std::string& text, const std::string& pattern) {
  return RE2::FullMatch(text, RE2(pattern, RE2::Latin1));
}

bool mentions(const std::string& text, const std::string& pattern) {
  return RE2::PartialMatch(text, RE2(pattern, RE2::Latin1));
}

Strings captures(const std::string& text, const std::string& pattern) {
  const RE2 compiled(pattern, RE2::Latin1);
  Strings found;
  re2::StringPiece rest(text);
  for (std::string group; RE2::FindAndConsume(&rest, compiled, &group);) found.push_back(group);
  return found;
}

std::string capture(const std::string& text, const std::string& pattern) {
  std::string group;
  RE2::PartialMatch(text, RE2(pattern, RE2::Latin1), &group);
  return group;
}

std::string without(std::string text, const std::string& pattern) {
  RE2::GlobalReplace(&text, RE2(pattern, RE2::Latin1), "");
  return text;
}

std::string pattern_under(const std::string& folder) {
  return folder.empty() ? "" : RE2::QuoteMeta(folder) + "/";
}

}  // namespace sandbox::environment

#include "project/environment/toolchains/patterns.hpp"

#include <mutex>
#include <unordered_map>

#include <re2/re2.h>

namespace sandbox::environment {
namespace {

/// Compiling takes far longer than matching, and one pattern may be asked of every package.
std::shared_ptr<const RE2> compiled(const std::string& pattern) {
  constexpr std::size_t kMostKept = 128;
  static std::mutex mutex;
  static std::unordered_map<std::string, std::shared_ptr<const RE2>> earlier;
  const std::scoped_lock lock(mutex);
  if (earlier.size() > kMostKept) earlier.clear();
  auto& expression = earlier[pattern];
  if (!expression) expression = std::make_shared<const RE2>(pattern, RE2::Latin1);
  return expression;
}

}  // namespace

bool matches(const std::string& text, const std::string& pattern) {
  return RE2::FullMatch(text, *compiled(pattern));
}

bool mentions(const std::string& text, const std::string& pattern) {
  return RE2::PartialMatch(text, *compiled(pattern));
}

Strings captures(const std::string& text, const std::string& pattern) {
  const auto expression = compiled(pattern);
  Strings found;
  re2::StringPiece rest(text);
  for (std::string group; RE2::FindAndConsume(&rest, *expression, &group);) found.push_back(group);
  return found;
}

std::string capture(const std::string& text, const std::string& pattern) {
  std::string group;
  RE2::PartialMatch(text, *compiled(pattern), &group);
  return group;
}

std::string without(std::string text, const std::string& pattern) {
  RE2::GlobalReplace(&text, *compiled(pattern), "");
  return text;
}

std::string pattern_under(const std::string& folder) {
  return folder.empty() ? "" : RE2::QuoteMeta(folder) + "/";
}

}  // namespace sandbox::environment

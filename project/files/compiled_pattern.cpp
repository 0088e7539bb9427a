#include "project/files/compiled_pattern.hpp"

#include <mutex>
#include <unordered_map>

namespace sandbox::project {

std::shared_ptr<const RE2> compiled_pattern(const std::string& pattern, LineBreaks line_breaks) {
  constexpr std::size_t kMostKept = 256;
  static std::mutex mutex;
  static std::unordered_map<std::string, std::shared_ptr<const RE2>> earlier;
  const std::scoped_lock lock(mutex);
  if (earlier.size() > kMostKept) earlier.clear();
  auto& expression = earlier[static_cast<char>(line_breaks) + pattern];
  RE2::Options options(RE2::Latin1);
  options.set_never_nl(line_breaks == LineBreaks::never_match);
  if (!expression) expression = std::make_shared<const RE2>(pattern, options);
  return expression;
}

}  // namespace sandbox::project

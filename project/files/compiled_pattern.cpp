#include "project/files/compiled_pattern.hpp"

#include <mutex>
#include <unordered_map>

namespace sandbox::project {

std::shared_ptr<const RE2> compiled_pattern(const std::string& pattern) {
  constexpr std::size_t kMostKept = 256;
  static std::mutex mutex;
  static std::unordered_map<std::string, std::shared_ptr<const RE2>> earlier;
  const std::scoped_lock lock(mutex);
  if (earlier.size() > kMostKept) earlier.clear();
  auto& expression = earlier[pattern];
  if (!expression) expression = std::make_shared<const RE2>(pattern, RE2::Latin1);
  return expression;
}

}  // namespace sandbox::project

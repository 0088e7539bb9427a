// What the fuzz targets share. A target is a function that takes any bytes and throws if a property is
// broken.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox::fuzz {

using Check = void (*)(std::string_view input);

/// Those that are linked in: one in a fuzzer, and all in the unit tests.
inline std::map<std::string, Check>& targets() {
  static std::map<std::string, Check> all;
  return all;
}

struct Target {
  Target(const char* name, Check check) { targets()[name] = check; }
};

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(std::string("broken property: ") + property);
}

using Chunks = std::vector<std::string_view>;

/// Cuts that follow from the bytes themselves, so that a sample of a format is a seed as it stands.
inline Chunks chunks_of(std::string_view bytes) {
  std::minstd_rand random(std::hash<std::string_view>()(bytes));
  Chunks chunks;
  while (!bytes.empty()) {
    const std::size_t longest = random() % 4 == 0 ? 200 : 4;
    chunks.push_back(bytes.substr(0, random() % longest));
    bytes.remove_prefix(chunks.back().size());
  }
  return chunks;
}

/// Removes the first line from `input`, and returns it without its end.
inline std::string take_line(std::string_view& input) {
  const auto line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return std::string(line);
}

}  // namespace sandbox::fuzz

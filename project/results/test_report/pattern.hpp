#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

namespace re2 {
class RE2;
}

namespace sandbox::test_report {

/// A regular expression over bytes, so that invalid UTF-8 matches like any other text.
class Pattern {
 public:
  /// Group 0 is the whole match. A group that took no part is empty.
  struct Match : std::optional<std::array<std::string_view, 5>> {
    using optional::optional;
    std::string_view operator[](std::size_t group) const { return (**this)[group]; }
  };

  explicit Pattern(const char* expression);
  ~Pattern();

  Match find(std::string_view text) const;

 private:
  std::unique_ptr<const re2::RE2> compiled_;
};

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace sandbox::test_report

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
  /// Index 0 is the whole match. A group that took no part is empty.
  using Groups = std::array<std::string_view, 5>;

  explicit Pattern(const char* expression);
  ~Pattern();

  std::optional<Groups> find(std::string_view text) const;

 private:
  std::unique_ptr<const re2::RE2> compiled_;
};

}  // namespace sandbox::test_report

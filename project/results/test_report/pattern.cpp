#include "project/results/test_report/pattern.hpp"

#include <algorithm>

#include <re2/re2.h>

namespace sandbox::test_report {

Pattern::Pattern(const char* expression) : compiled_(std::make_unique<RE2>(expression, RE2::Latin1)) {}

Pattern::~Pattern() = default;

Pattern::Match Pattern::find(std::string_view text) const {
  std::array<re2::StringPiece, std::tuple_size_v<Match::value_type>> pieces;
  const int wanted = std::min(compiled_->NumberOfCapturingGroups() + 1, static_cast<int>(pieces.size()));
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, pieces.data(), wanted)) {
    return std::nullopt;
  }
  Match::value_type groups;
  std::ranges::transform(pieces, groups.begin(),
                         [](const auto& piece) { return std::string_view(piece.data(), piece.size()); });
  return groups;
}

}  // namespace sandbox::test_report

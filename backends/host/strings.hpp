#pragma once

#include "core/base/text.hpp"

namespace sandbox::host {

using Strings = std::vector<std::string>;

inline Strings pieces_of(std::string_view text, char separator) {
  Strings pieces;
  for (const auto piece : split(text, separator)) {
    if (!piece.empty()) pieces.emplace_back(piece);
  }
  return pieces;
}

}  // namespace sandbox::host

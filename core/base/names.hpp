#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace sandbox {

/// An enum with a `names_of(E)` beside it, which lists the enumerators' public spellings in order.
template <class E>
concept NamedEnum = std::is_enum_v<E> && requires { names_of(E{}); };

template <NamedEnum E>
std::string name_of(E value) {
  return names_of(E{}).at(static_cast<std::size_t>(value));
}

template <NamedEnum E>
std::vector<std::string> all_names() {
  const auto names = names_of(E{});
  return {names.begin(), names.end()};
}

/// Letter case and surrounding space do not matter.
template <NamedEnum E>
std::optional<E> parse_name(std::string_view text) {
  const auto names = names_of(E{});
  const auto wanted = to_lower(trim(text));
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (to_lower(names[index]) == wanted) return static_cast<E>(index);
  }
  return std::nullopt;
}

}  // namespace sandbox

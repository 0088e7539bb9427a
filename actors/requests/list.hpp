#pragma once

#include <concepts>

namespace sandbox::actors {

template <class... Members>
struct List {
  template <class T>
  static constexpr bool kHas = (std::same_as<T, Members> || ...);

  template <template <class...> class Template, class... More>
  using Into = Template<More..., Members...>;

  template <class Other>
  using Plus = typename Other::template Into<List, Members...>;
};

}  // namespace sandbox::actors

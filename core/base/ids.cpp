#include "core/base/ids.hpp"

#include <random>

#include <fmt/format.h>
#include <re2/re2.h>

namespace sandbox {

std::string new_id(std::string_view prefix) {
  thread_local std::random_device entropy;
  return fmt::format("{}{:08x}{:04x}", prefix, entropy(), entropy() & 0xFFFFU);
}

std::string new_uuid() {
  thread_local std::random_device entropy;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{}", entropy(), entropy() & 0xFFFFU, entropy() & 0xFFFU,
                     (entropy() & 0x3FFFU) | 0x8000U, new_id(""));
}

bool is_uuid(std::string_view text) {
  static const RE2 form("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  return RE2::FullMatch(std::string(text), form);
}

std::optional<std::int64_t> id_number(std::string_view id, std::string_view prefix) {
  if (!id.starts_with(prefix)) return std::nullopt;
  id.remove_prefix(prefix.size());
  if (id.size() != 12 || id.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return std::nullopt;
  }
  return std::stoll(std::string(id), nullptr, 16);
}

}  // namespace sandbox

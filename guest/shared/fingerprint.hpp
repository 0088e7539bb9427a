#pragma once

#include <cstdint>
#include <string_view>

namespace sandbox::wire {

/// FNV-1a: unlike std::hash, it is the same in every build.
class QuickHash {
 public:
  void add_byte(unsigned char byte) { value_ = (value_ ^ byte) * 0x100000001B3U; }
  /// Its bytes, as they are on the wire.
  template <class Number>
  void add(Number number) {
    for (std::size_t index = 0; index < sizeof number; ++index)
      add_byte(static_cast<unsigned char>(static_cast<std::uint64_t>(number) >> (8 * index)));
  }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xCBF29CE484222325U;
};

/// A folder's fingerprint is the sum of these over the files and links that are directly in it.
inline std::uint64_t fingerprint(std::string_view name, std::int64_t stamp) {
  QuickHash hash;
  for (const char byte : name) hash.add_byte(static_cast<unsigned char>(byte));
  // With every bit mixed into every other, two changes do not cancel out in the sum.
  auto mixed = hash.value() ^ static_cast<std::uint64_t>(stamp);
  for (const std::uint64_t factor : {0xBF58476D1CE4E5B9U, 0x94D049BB133111EBU})
    mixed = (mixed ^ (mixed >> 31U)) * factor;
  return mixed ^ (mixed >> 31U);
}

}  // namespace sandbox::wire

#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

// Values on the wire: integers are little-endian, strings and lists follow a 32-bit count, and a struct
// is the members that its `fields` names, in order. The store keeps such bytes too, so this never changes.
namespace sandbox::wire {

struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class T>
concept Scalar = std::integral<T> || std::is_enum_v<T>;

template <class T>
void append(std::string& bytes, const T& value) {
  if constexpr (Scalar<T>) {
    std::array<char, sizeof(T)> digits{};
    for (std::size_t index = 0; index < sizeof(T); ++index) {
      digits[index] = static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * index));
    }
    bytes.append(digits.data(), digits.size());
  } else if constexpr (std::same_as<T, std::string>) {
    append(bytes, static_cast<std::uint32_t>(value.size()));
    bytes += value;
  } else if constexpr (requires { value.begin(); }) {
    append(bytes, static_cast<std::uint32_t>(value.size()));
    for (const auto& item : value) append(bytes, item);
  } else {
    std::apply([&](const auto&... field) { (append(bytes, field), ...); }, T::fields(value));
  }
}

template <class... Ts>
std::string encode(const Ts&... values) {
  std::string bytes;
  (append(bytes, values), ...);
  return bytes;
}

/// Throws `Malformed` rather than read past the end, and reserves nothing on the sender's word.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }

  template <class T>
  T read() {
    T value{};
    if constexpr (Scalar<T>) {
      std::uint64_t number = 0;
      const auto bytes = take(sizeof(T));
      for (std::size_t index = 0; index < sizeof(T); ++index) {
        number |= std::uint64_t{static_cast<unsigned char>(bytes[index])} << (8 * index);
      }
      value = static_cast<T>(number);
    } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
      value = take(read<std::uint32_t>());
    } else if constexpr (requires { value.begin(); }) {
      for (auto left = read<std::uint32_t>(); left > 0; --left) {
        value.push_back(read<typename T::value_type>());
      }
    } else {
      std::apply([this](auto&... field) { ((field = this->read<std::decay_t<decltype(field)>>()), ...); },
                 T::fields(value));
    }
    return value;
  }

  /// For what a later version has added to the end of a message.
  template <class T>
  T read_or(T absent) {
    return done() ? std::move(absent) : read<T>();
  }

 private:
  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw Malformed("a message ends too early");
    const auto taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view rest_;
};

template <class T>
T decode(std::string_view bytes) {
  return Reader(bytes).read<T>();
}

}  // namespace sandbox::wire

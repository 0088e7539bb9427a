#include <cstdint>

#include "tests/fuzz/target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto& [name, check] : sandbox::fuzz::targets())
    check({reinterpret_cast<const char*>(data), size});
  return 0;
}

#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include <linux/filter.h>
#include <linux/seccomp.h>

namespace sandbox::guest {

/// A seccomp filter whose first rule that fits decides. A call that none fits is allowed, unless it is of
/// another architecture or above `last_known_call`.
class CallFilter {
 public:
  /// It holds if the argument's lower half has `value` in the bits of `mask`.
  struct Condition {
    std::uint32_t argument = 0;
    std::uint32_t value = 0;
    std::uint32_t mask = ~0U;
  };

  static constexpr std::uint32_t fail_with(std::uint32_t error) { return SECCOMP_RET_ERRNO | error; }

  explicit CallFilter(std::uint32_t last_known_call = kLastNativeCall);

  void add(std::uint32_t call, std::uint32_t action, std::initializer_list<Condition> conditions = {});
  /// For this thread and all that it starts. Gives what the system call does.
  int install(unsigned flags = 0) &&;

 private:
  /// The calls of x32 follow.
  static constexpr std::uint32_t kLastNativeCall = 0x3FFF'FFFF;

  std::vector<sock_filter> program_;
};

}  // namespace sandbox::guest

#include "guest/call_filter.hpp"

#include <cerrno>
#include <cstddef>

#include <linux/audit.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace sandbox::guest {
namespace {

#ifdef __x86_64__
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

sock_filter load_word(std::size_t offset) {
  return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
}
sock_filter skip_unless(std::uint32_t value, std::size_t count) {
  return {BPF_JMP | BPF_JEQ | BPF_K, 0, static_cast<std::uint8_t>(count), value};
}
sock_filter decide(std::uint32_t action) { return {BPF_RET | BPF_K, 0, 0, action}; }

}  // namespace

CallFilter::CallFilter(std::uint32_t last_known_call)
    : program_{load_word(offsetof(seccomp_data, arch)),
               skip_unless(kArchitecture, 2),
               load_word(offsetof(seccomp_data, nr)),
               {BPF_JMP | BPF_JGT | BPF_K, 0, 1, last_known_call},
               decide(fail_with(ENOSYS))} {}

void CallFilter::add(std::uint32_t call, std::uint32_t action, std::initializer_list<Condition> conditions) {
  constexpr std::size_t kStepsOfCondition = 3;
  auto steps_left = conditions.size() * kStepsOfCondition + 1;
  program_.insert(program_.end(), {load_word(offsetof(seccomp_data, nr)), skip_unless(call, steps_left)});
  for (const auto& [argument, value, mask] : conditions) {
    steps_left -= kStepsOfCondition;
    program_.insert(program_.end(),
                    {load_word(offsetof(seccomp_data, args) + argument * sizeof(std::uint64_t)),
                     {BPF_ALU | BPF_AND | BPF_K, 0, 0, mask},
                     skip_unless(value, steps_left)});
  }
  program_.push_back(decide(action));
}

int CallFilter::install(unsigned flags) && {
  program_.push_back(decide(SECCOMP_RET_ALLOW));
  const sock_fprog filter{static_cast<unsigned short>(program_.size()), program_.data()};
  return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter));
}

}  // namespace sandbox::guest

#include "guest/capabilities.hpp"

#include <array>

#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "guest/shared/capability_names.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

using Capabilities = std::array<__user_cap_data_struct, 2>;

/// `call` is `SYS_capget` or `SYS_capset`.
bool exchange_capabilities(long call, Capabilities& held) {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  return ::syscall(call, &header, held.data()) == 0;
}

}  // namespace

bool holds_capability(int capability) {
  Capabilities held{};
  exchange_capabilities(SYS_capget, held);
  return (held.at(static_cast<std::size_t>(capability / 32)).effective >> capability % 32 & 1U) != 0;
}

void withhold_capabilities(std::span<char* const> names) {
  if (names.empty()) return;
  Capabilities held{};
  if (!exchange_capabilities(SYS_capget, held)) refuse_with_errno("cannot read the capabilities");
  // An exec gives root the union of these two sets. The guest keeps what it holds, as it never execs.
  for (const std::string name : names) {
    const auto number = capability_number(name);
    if (!number) throw Refusal("there is no capability " + name);
    if (::prctl(PR_CAPBSET_DROP, *number, 0, 0, 0) != 0) refuse_with_errno("cannot withhold " + name);
    held.at(*number / 32).inheritable &= ~(1U << *number % 32);
  }
  if (!exchange_capabilities(SYS_capset, held)) refuse_with_errno("cannot withhold capabilities");
}

void obey_file_modes() {
  Capabilities held{};
  if (!exchange_capabilities(SYS_capget, held)) return;
  constexpr auto kKept = ~(1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
  held[0] = {held[0].effective & kKept, held[0].permitted & kKept, held[0].inheritable & kKept};
  exchange_capabilities(SYS_capset, held);
  // Or an exec would give root all of its bounding set.
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

}  // namespace sandbox::guest

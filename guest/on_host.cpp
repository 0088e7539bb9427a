#include "guest/on_host.hpp"

#include <array>
#include <optional>

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "guest/call_filter.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// `futex_waitv`. A newer call fails as on an older kernel, so that none gets through unjudged.
constexpr std::uint32_t kLastKnownCall = 449;

/// Those that Docker's default profile gives no container that lacks capabilities.
constexpr auto kForbiddenCalls = std::to_array<std::uint32_t>({
    SYS_acct,
    SYS_add_key,
    SYS_bpf,
    SYS_chroot,
    SYS_clock_settime,
    SYS_delete_module,
    SYS_fanotify_init,
    SYS_finit_module,
    SYS_fsconfig,
    SYS_fsmount,
    SYS_fsopen,
    SYS_fspick,
    SYS_get_mempolicy,
    SYS_init_module,
    SYS_io_uring_enter,
    SYS_io_uring_register,
    SYS_io_uring_setup,
    SYS_kcmp,
    SYS_kexec_file_load,
    SYS_kexec_load,
    SYS_keyctl,
    SYS_lookup_dcookie,
    SYS_mbind,
    SYS_migrate_pages,
    SYS_mount,
    SYS_mount_setattr,
    SYS_move_mount,
    SYS_move_pages,
    SYS_nfsservctl,
    SYS_open_by_handle_at,
    SYS_open_tree,
    SYS_perf_event_open,
    SYS_pidfd_getfd,
    SYS_pivot_root,
    SYS_process_madvise,
    SYS_quotactl,
    SYS_quotactl_fd,
    SYS_reboot,
    SYS_request_key,
    SYS_set_mempolicy,
    SYS_setdomainname,
    SYS_sethostname,
    SYS_setns,
    SYS_settimeofday,
    SYS_swapoff,
    SYS_swapon,
    SYS_syslog,
    SYS_umount2,
    SYS_unshare,
    SYS_userfaultfd,
    SYS_vhangup,
#ifdef __x86_64__
    SYS_ioperm,
    SYS_iopl,
    SYS_sysfs,
    SYS__sysctl,
    SYS_uselib,
    SYS_ustat,
#endif
});

std::optional<long>& task_limit() {
  static std::optional<long> most;
  return most;
}

void filter_calls() {
  constexpr auto kRefuse = CallFilter::fail_with(EPERM);
  CallFilter filter(kLastKnownCall);
  for (const auto call : kForbiddenCalls) filter.add(call, kRefuse);
  // Its flags are out of a filter's sight, and a C library falls back on `clone`.
  filter.add(SYS_clone3, CallFilter::fail_with(ENOSYS));
  for (const auto flag : std::to_array<std::uint32_t>({CLONE_NEWNS, CLONE_NEWUTS, CLONE_NEWIPC, CLONE_NEWUSER,
                                                       CLONE_NEWPID, CLONE_NEWNET, CLONE_NEWCGROUP}))
    filter.add(SYS_clone, kRefuse, {{0, flag, flag}});
  for (const auto family : std::to_array<std::uint32_t>({AF_UNIX, AF_INET, AF_INET6, AF_NETLINK}))
    filter.add(SYS_socket, SECCOMP_RET_ALLOW, {{0, family}});
  filter.add(SYS_socket, CallFilter::fail_with(EAFNOSUPPORT));
  for (const auto persona : std::to_array<std::uint32_t>({PER_LINUX, PER_LINUX32, UNAME26, ~0U}))
    filter.add(SYS_personality, SECCOMP_RET_ALLOW, {{0, persona}});
  filter.add(SYS_personality, kRefuse);
  filter.add(SYS_ioctl, kRefuse, {{1, TIOCSTI}});
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || std::move(filter).install() != 0)
    refuse_with_errno("cannot filter the system calls");
}

}  // namespace

void confine_on_host(long most_tasks) {
  task_limit() = most_tasks;
  ::prctl(PR_SET_DUMPABLE, 0);
  filter_calls();
}

bool is_on_host() { return task_limit().has_value(); }

void confine_command_on_host() {
  const auto most = task_limit();
  if (!most) return;
  ::prctl(PR_SET_DUMPABLE, 1);
  // An older kernel would count the user's processes outside too.
  const rlimit limit{static_cast<rlim_t>(*most), static_cast<rlim_t>(*most)};
  if (kernel_is_at_least(5, 14)) ::setrlimit(RLIMIT_NPROC, &limit);
}

}  // namespace sandbox::guest

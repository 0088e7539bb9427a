#include "guest/limit_watch.hpp"

#include <algorithm>
#include <csignal>
#include <map>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "guest/shared/keeper.hpp"

namespace sandbox::guest {
namespace {

using namespace std::chrono_literals;

/// The next look comes before a program this fast could reach the limit.
constexpr long kBytesPerMs = 4L * 1024 * 1024;

long sum_of(const std::string& table, std::initializer_list<std::string_view> keys) {
  long sum = 0;
  for (const auto key : keys) {
    if (const auto at = table.find(key); at != std::string::npos) sum += std::atol(&table[at + key.size()]);
  }
  return sum;
}

long total_of(const std::map<std::string, long>& bytes) {
  long total = 0;
  for (const auto& [folder, own] : bytes) total += own;
  return total;
}

/// Forks share their pages, which this counts once. It takes far longer.
void count_shares(std::map<std::string, long>& bytes) {
  for (auto& [folder, own] : bytes) {
    const auto table = read_small_file(folder + "/smaps_rollup");
    if (table.find("Pss_Anon:") != std::string::npos)
      own = 1024 * sum_of(table, {"\nPss_Anon:", "\nPss_Shmem:", "\nSwapPss:"});
  }
}

}  // namespace

LimitWatch::LimitWatch(pid_t guest, Limits limits)
    : guest_(guest), processes_("/proc/" + std::to_string(guest) + "/root/proc/"), limits_(limits) {}

/// Until bubblewrap has changed its root, that path leads to the machine's own processes.
bool LimitWatch::has_own_processes() {
  struct stat first{};
  struct stat guest{};
  return is_set_up_ =
             is_set_up_ || (::stat((processes_ + "1/ns/pid").c_str(), &first) == 0 &&
                            ::stat(("/proc/" + std::to_string(guest_) + "/ns/pid").c_str(), &guest) == 0 &&
                            first.st_ino == guest.st_ino);
}

std::chrono::milliseconds LimitWatch::enforce() {
  if (!has_own_processes()) return 10ms;
  std::map<std::string, long> bytes;
  tasks_ = 0;
  for (const auto& name : names_in(processes_)) {
    if (std::atoi(name.c_str()) <= 1) continue;
    const auto status = read_small_file(processes_ + name + "/status");
    tasks_ += sum_of(status, {"\nThreads:"});
    bytes[processes_ + name] = 1024 * sum_of(status, {"\nRssAnon:", "\nRssShmem:", "\nVmSwap:"});
  }
  if (total_of(bytes) > limits_.memory_bytes) count_shares(bytes);
  const long room = limits_.memory_bytes - total_of(bytes);
  if (room >= 0) return std::clamp(std::chrono::milliseconds(room / kBytesPerMs), 10ms, 200ms);

  // Counted first, since the guest looks as soon as the process has ended.
  write_all(Descriptor(::open(keeper::kKillsFile, O_WRONLY | O_CLOEXEC)).get(),
            "\noom_kill " + std::to_string(++kills_) + "\n");
  const auto largest = std::ranges::max_element(bytes, {}, [](const auto& entry) { return entry.second; });
  const Descriptor process(::open(largest->first.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  ::syscall(SYS_pidfd_send_signal, process.get(), SIGKILL, nullptr, 0);
  return 10ms;
}

}  // namespace sandbox::guest

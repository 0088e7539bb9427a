#include "guest/process_facts.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>

#include <fcntl.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "guest/file_clock.hpp"
#include "guest/process_tree.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

std::string folder_of(pid_t pid) { return "/proc/" + std::to_string(pid); }

/// Without the right to trace, only a process's own user may see its descriptors and its mappings.
void as_user_of(pid_t pid, const std::function<void()>& look) {
  struct stat process{};
  if (::stat(folder_of(pid).c_str(), &process) != 0) return;
  const auto was_dumpable = ::prctl(PR_GET_DUMPABLE);
  const auto own_group = static_cast<gid_t>(::setfsgid(process.st_gid));
  const auto own_user = static_cast<uid_t>(::setfsuid(process.st_uid));
  look();
  ::setfsuid(own_user);
  ::setfsgid(own_group);
  // Or /proc/1/exe, by which a pod finds its guest, would stay shut.
  ::prctl(PR_SET_DUMPABLE, was_dumpable);
}

/// By their inodes.
void add_sockets_of(pid_t pid, std::set<unsigned long>& sockets) {
  const auto folder = folder_of(pid) + "/fd/";
  for (const auto& name : names_in(folder)) {
    std::array<char, 64> target{};
    unsigned long inode = 0;
    if (::readlink((folder + name).c_str(), target.data(), target.size() - 1) > 0 &&
        std::sscanf(target.data(), "socket:[%lu]", &inode) == 1)
      sockets.insert(inode);
  }
}

/// False if they are hidden.
bool add_mappings_of(pid_t pid, std::set<ino_t>& files) {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(std::fopen((folder_of(pid) + "/maps").c_str(), "re"),
                                                    std::fclose);
  if (!table) return errno != EACCES && errno != EPERM;
  for (std::array<char, PATH_MAX + 128> line{};
       std::fgets(line.data(), line.size(), table.get()) != nullptr;) {
    unsigned long inode = 0;
    int path_at = 0;
    if (std::sscanf(line.data(), "%*s %*cw%*cs %*s %*s %lu %n", &inode, &path_at) != 1) continue;
    files.insert(inode);
    // On overlayfs, older kernels give the number of the layer's file here.
    const std::string path(line.data() + path_at, std::strcspn(line.data() + path_at, "\n"));
    if (struct stat file{}; ::stat(path.c_str(), &file) == 0) files.insert(file.st_ino);
  }
  return true;
}

/// No change by the process is dated before this. Nothing for one that has ended, or is one of the guest's.
std::optional<std::int64_t> first_date_of_program(pid_t pid) {
  if (read_small_file(folder_of(pid) + "/comm") == read_small_file("/proc/self/comm")) return std::nullopt;
  const auto lineage = lineage_of(pid);
  if (!lineage || lineage->state == 'Z') return std::nullopt;
  const auto now_ns = file_clock_ns();
  timespec uptime{};
  ::clock_gettime(CLOCK_BOOTTIME, &uptime);
  // The clock of files is up to one such tick behind.
  return now_ns - nanoseconds(uptime) + (lineage->start_ticks - 1) * (1'000'000'000 / ::sysconf(_SC_CLK_TCK));
}

}  // namespace

std::vector<std::uint16_t> listening_ports(const std::optional<std::set<pid_t>>& processes) {
  constexpr unsigned kListening = 0x0A;
  std::set<unsigned long> sockets;
  for (const pid_t pid : processes.value_or(std::set<pid_t>()))
    as_user_of(pid, [&] { add_sockets_of(pid, sockets); });
  std::set<std::uint16_t> ports;
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const std::unique_ptr<FILE, int (*)(FILE*)> table(std::fopen(path, "re"), std::fclose);
    for (std::array<char, 256> line{};
         table && std::fgets(line.data(), line.size(), table.get()) != nullptr;) {
      std::uint16_t port = 0;
      unsigned state = 0;
      unsigned long inode = 0;
      if (std::sscanf(line.data(), "%*s %*[^:]:%hx %*s %x %*s %*s %*s %*s %*s %lu", &port, &state, &inode) ==
              3 &&
          state == kListening && (!processes || sockets.contains(inode)))
        ports.insert(port);
    }
  }
  return {ports.begin(), ports.end()};
}

std::vector<std::string> command_lines(const std::set<pid_t>& processes) {
  constexpr std::size_t kMostLines = 100;
  constexpr std::size_t kLongestLine = 200;
  std::vector<std::string> lines;
  for (const pid_t pid : processes) {
    auto line = read_small_file(folder_of(pid) + "/cmdline").substr(0, kLongestLine);
    std::ranges::replace(line, '\0', ' ');
    if (!line.empty() && !processes.contains(parent_of(pid).value_or(0)) && lines.size() < kMostLines)
      lines.push_back(std::move(line));
  }
  return lines;
}

bool MappedFiles::may_have(const struct stat& file) const {
  return S_ISREG(file.st_mode) &&
         (inodes.contains(file.st_ino) || nanoseconds(file.st_ctim) >= hidden_since_ns);
}

MappedFiles files_mapped_for_writing() {
  MappedFiles files;
  for (const auto& name : names_in("/proc")) {
    const pid_t pid = std::atoi(name.c_str());
    if (pid <= 1) continue;
    bool is_visible = true;
    as_user_of(pid, [&] { is_visible = add_mappings_of(pid, files.inodes); });
    if (const auto since_ns = is_visible ? std::nullopt : first_date_of_program(pid))
      files.hidden_since_ns = std::min(files.hidden_since_ns, *since_ns);
  }
  return files;
}

bool has_pending_end(pid_t pid) {
  // The bit of a signal is one below its number.
  constexpr auto kOnlyPausing =
      (1ULL << SIGCONT | 1ULL << SIGSTOP | 1ULL << SIGTSTP | 1ULL << SIGTTIN | 1ULL << SIGTTOU) >> 1U;
  constexpr std::string_view kKey = "\nShdPnd:";
  const auto status = read_small_file(folder_of(pid) + "/status");
  const auto at = status.find(kKey);
  return at != std::string::npos &&
         (std::strtoull(&status[at + kKey.size()], nullptr, 16) & ~kOnlyPausing) != 0;
}

}  // namespace sandbox::guest

#include <csignal>
#include <cstdio>
#include <set>

#include <fcntl.h>
#include <ifaddrs.h>
#include <mntent.h>
#include <net/if.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "guest/roles.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

void report(const std::string& name, const std::string& value) {
  if (!value.empty()) write_all(STDOUT_FILENO, name + " " + value + "\n");
}

void report(const std::string& name, long value) { report(name, std::to_string(value)); }

/// The word after `key`, with which a line of the file begins. Empty if there is none.
std::string word_in(const std::string& path, const std::string& key = "") {
  const auto text = "\n" + read_small_file(path);
  const auto line = text.find("\n" + key);
  const auto start = line == std::string::npos ? line : text.find_first_not_of(" \t", line + 1 + key.size());
  return start == std::string::npos ? "" : text.substr(start, text.find_first_of(" \n", start) - start);
}

/// From version 2 of cgroups, or else from version 1.
std::string cgroup_word(const char* file, const char* older_file, const std::string& key = "") {
  const std::string top = "/sys/fs/cgroup/";
  const auto word = word_in(top + file, key);
  return word.empty() ? word_in(top + older_file, key) : word;
}

void report_interfaces() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return;
  std::set<std::string> names;
  for (const auto* entry = first; entry != nullptr; entry = entry->ifa_next) {
    // Some kernels put tunnels, which are down, in every namespace.
    if ((entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) names.insert(entry->ifa_name);
  }
  ::freeifaddrs(first);
  report("interfaces", std::ssize(names));
  for (const auto& name : names) report("interface", name);
}

/// A socket from outside is a mount, or lies in one. None is dialled.
void report_sockets() {
  FILE* mounts = ::setmntent("/proc/self/mounts", "r");
  if (mounts == nullptr) return;
  std::set<std::string> sockets;
  while (const auto* mount = ::getmntent(mounts)) {
    for (const char* name : {"", "/docker.sock", "/run/docker.sock", "/podman.sock", "/podman/podman.sock",
                             "/containerd.sock", "/containerd/containerd.sock"}) {
      const auto path = std::string(mount->mnt_dir) + name;
      struct stat file{};
      if (::stat(path.c_str(), &file) == 0 && S_ISSOCK(file.st_mode)) sockets.insert(path);
    }
  }
  ::endmntent(mounts);
  report("sockets", std::ssize(sockets));
  for (const auto& path : sockets) report("socket", path);
}

void look_around() {
  report("kernel", is_gvisor() ? "gVisor" : "Linux");
  report("uid", ::getuid());
  report("capabilities", word_in("/proc/self/status", "CapBnd:"));
  report("no_new_privileges", ::prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0));
  report("seccomp", word_in("/proc/self/status", "Seccomp:"));
  report("host_swap_kib", word_in("/proc/meminfo", "SwapTotal:"));
  report("swap_limit", word_in("/sys/fs/cgroup/memory.swap.max"));
  report("memory_and_swap_limit", word_in("/sys/fs/cgroup/memory/memory.memsw.limit_in_bytes"));
  report_interfaces();
  report_sockets();
}

void take_memory(long bytes) {
  const auto size = static_cast<std::size_t>(bytes);
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) refuse_with_errno("cannot map memory");
  // The kernel fills it, since a fault for each page takes too long under gVisor.
  const Descriptor zeros(::open("/dev/zero", O_RDONLY | O_CLOEXEC));
  for (std::size_t filled = 0; filled < size;) {
    const auto count = ::read(zeros.get(), static_cast<char*>(memory) + filled, size - filled);
    if (count <= 0) refuse_with_errno("cannot fill memory");
    filled += static_cast<std::size_t>(count);
  }
  // A limit that is watched for takes a moment.
  ::usleep(200'000);
  report("taken", bytes);
}

void spin(long milliseconds) {
  const auto times_throttled = [] {
    return std::atol(cgroup_word("cpu.stat", "cpu/cpu.stat", "nr_throttled ").c_str());
  };
  const auto throttled_before = times_throttled();
  const auto used_before = std::clock();
  const auto start = Clock::now();
  while (Clock::now() - start < std::chrono::milliseconds(milliseconds)) {
  }
  report("used_us", std::clock() - used_before);
  report("elapsed_us", (Clock::now() - start) / std::chrono::microseconds(1));
  report("throttled", times_throttled() - throttled_before);
  report("quota", cgroup_word("cpu.max", "cpu/cpu.cfs_quota_us"));
}

void start_processes(long count) {
  std::vector<pid_t> children;
  while (std::ssize(children) < count) {
    const pid_t child = ::fork();
    if (child == 0) ::_exit(::pause());
    if (child < 0) break;
    children.push_back(child);
  }
  const int cause = errno;
  for (const pid_t child : children) ::kill(child, SIGKILL);
  for (const pid_t child : children) ::waitpid(child, nullptr, 0);
  errno = cause;
  if (std::ssize(children) < count && cause != EAGAIN) refuse_with_errno("cannot start a process");
  report("started", std::ssize(children));
}

void fill(const std::string& folder, long bytes) {
  auto path = folder + "/probe-XXXXXX";
  const Descriptor file(::mkstemp(path.data()));
  if (!file) refuse_with_errno("cannot write in " + folder);
  ::unlink(path.c_str());
  const std::string block(65536, 'x');
  long written = 0;
  while (written < bytes && write_all(file.get(), block)) written += std::ssize(block);
  if (written < bytes && errno != ENOSPC) refuse_with_errno("cannot write in " + folder);
  report("written", written);
}

}  // namespace

void run_probe(std::string_view name, long extent) {
  if (name == "look") return look_around();
  if (name == "memory") return take_memory(extent);
  if (name == "cpu") return spin(extent);
  if (name == "processes") return start_processes(extent);
  if (name == "/tmp" || name == "/dev/shm") return fill(std::string(name), extent);
  if (name != "sleep") throw Refusal("there is no such probe");
  ::sleep(static_cast<unsigned>(extent));
  report("slept", extent);
}

}  // namespace sandbox::guest

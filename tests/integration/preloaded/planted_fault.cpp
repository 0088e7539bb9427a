// Preloaded into the program. It counts the calls that change files, and just before the one that FAULT_AT
// numbers, it notes that on standard error and does what FAULT names:
//   kill  the process dies
//   fail  the call fails, as on a full disk
//   edit  someone appends a line to each file of FAULT_FILES, a list with colons
// With NO_RENAME_FLAGS, renameat2 is refused, as by a network file system.
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_due() {
  static std::atomic<int> count = 0;
  return std::to_string(++count) == variable("FAULT_AT");
}

template <class... Arguments>
int counted(long call, Arguments... arguments) {
  if (is_due()) {
    std::fputs("the fault was planted\n", stderr);
    const auto fault = variable("FAULT");
    if (fault == "kill") std::raise(SIGKILL);
    if (fault == "fail") {
      errno = ENOSPC;
      return -1;
    }
    std::istringstream files(variable("FAULT_FILES"));
    for (std::string path; std::getline(files, path, ':');) std::ofstream(path, std::ios::app) << "mine\n";
  }
  return static_cast<int>(::syscall(call, arguments...));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) noexcept {
  if (variable("NO_RENAME_FLAGS").empty())
    return counted(SYS_renameat2, from_folder, from, to_folder, to, flags);
  errno = EINVAL;
  return -1;
}
int renameat(int from_folder, const char* from, int to_folder, const char* to) noexcept {
  return counted(SYS_renameat2, from_folder, from, to_folder, to, 0);
}
int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  return counted(SYS_linkat, from_folder, from, to_folder, to, flags);
}
int mkdirat(int folder, const char* name, mode_t mode) noexcept {
  return counted(SYS_mkdirat, folder, name, mode);
}
int unlinkat(int folder, const char* name, int flags) noexcept {
  return counted(SYS_unlinkat, folder, name, flags);
}
int symlinkat(const char* target, int folder, const char* name) noexcept {
  return counted(SYS_symlinkat, target, folder, name);
}
int fsync(int file) { return counted(SYS_fsync, file); }

// SQLite's. Of its writes, only the header of a commit's last frame counts, which holds the number of pages.
ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  constexpr size_t kFrameHeaderBytes = 24;
  const bool ends_a_commit = size == kFrameHeaderBytes && static_cast<const char*>(bytes)[7] != 0;
  return ends_a_commit ? counted(SYS_pwrite64, file, bytes, size, offset)
                       : ::syscall(SYS_pwrite64, file, bytes, size, offset);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

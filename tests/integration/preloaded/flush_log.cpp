// Preloaded into the program. It appends a line to the file FLUSH_LOG for each event that a power cut depends
// on:
//   commit       a transaction is in the database's log
//   flush PATH   that file or folder is on disk
//   flush        the whole file system is
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include <sys/syscall.h>
#include <unistd.h>

namespace {

void log_event(const std::string& line) {
  if (const char* path = std::getenv("FLUSH_LOG")) std::ofstream(path, std::ios::app) << line + "\n";
}

int logged_flush(long call, int file) {
  const auto result = static_cast<int>(::syscall(call, file));
  std::error_code ignored;
  const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), ignored);
  log_event(call == SYS_syncfs ? "flush" : "flush " + path.string());
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

int fsync(int file) { return logged_flush(SYS_fsync, file); }
int fdatasync(int file) { return logged_flush(SYS_fdatasync, file); }
int syncfs(int file) noexcept { return logged_flush(SYS_syncfs, file); }

void sync() noexcept {
  ::syscall(SYS_sync);
  log_event("flush");
}

// SQLite's. The header of a commit's last frame holds the number of pages.
ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  constexpr size_t kFrameHeaderBytes = 24;
  if (size == kFrameHeaderBytes && static_cast<const char*>(bytes)[7] != 0) log_event("commit");
  return ::syscall(SYS_pwrite64, file, bytes, size, offset);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#include "store/files/flushing.hpp"

#include <array>
#include <ctime>
#include <ranges>
#include <set>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/paths.hpp"
#include "core/os/files.hpp"
#include "store/files/draft.hpp"

namespace sandbox::store {
namespace {

/// A seal is this fraction of a second in the file's modification time, which any write replaces.
constexpr long kSealNanoseconds = 314'159'200;

/// Beyond this, one flush of the file system is quicker, though it also waits for what others have written.
constexpr std::size_t kMostSingleFlushes = 200;

thread_local std::vector<std::string> batch_of_thread;

void flush_singly(const std::vector<std::string>& files) {
  std::set<std::string> folders;
  // All are under way before the first is waited for, so they share one commit of the journal.
  for (const auto& path : files) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file) os::begin_flush(file.get());
    folders.emplace(parent_of(path));
    folders.emplace(parent_of(parent_of(path)));
  }
  Descriptor last;
  const auto write_out = [&last](const std::string& path) {
    Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    // Work that failed leaves its batch behind, and a sweep may have removed that.
    if (!file && errno == ENOENT) return;
    if (!file || (::fsync(file.get()) != 0 && errno != EINVAL)) throw storage_error("flush", path);
    last = std::move(file);
  };
  for (const auto& path : files) write_out(path);
  for (const auto& path : folders) write_out(path);
  if (last && !os::empty_disk_cache(last.get())) throw storage_error("flush", files.back());
}

void flush_file_system(const std::vector<std::string>& files) {
  for (const auto& path : std::views::reverse(files)) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno == ENOENT) continue;
    if (!file || !os::flush_file_system_of(file.get())) throw storage_error("flush", path);
    return;
  }
}

}  // namespace

void note_new_content(std::string path) { batch_of_thread.push_back(std::move(path)); }

void flush_new_contents() {
  if (batch_of_thread.empty()) return;
  const auto files = std::exchange(batch_of_thread, {});
  files.size() > kMostSingleFlushes ? flush_file_system(files) : flush_singly(files);
  const std::array times{timespec{.tv_sec = 0, .tv_nsec = UTIME_OMIT},
                         timespec{.tv_sec = std::time(nullptr) - 1, .tv_nsec = kSealNanoseconds}};
  // One that stays unsealed is only checked and flushed again.
  for (const auto& path : files) ::utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
}

bool is_sealed(const struct stat& status) { return os::modified_time(status).tv_nsec == kSealNanoseconds; }

void break_seal(const std::string& path) { ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

bool flush_path(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file && (os::flush(file.get()) || errno == EINVAL);
}

}  // namespace sandbox::store

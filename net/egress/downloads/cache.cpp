#include "net/egress/downloads/cache.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/digest.hpp"
#include "core/os/files.hpp"

namespace sandbox::net {
namespace {

/// An entry's first line. Files are not flushed, so the size shows one that a power cut has left short.
std::string entry_line(std::int64_t size, bool is_private) {
  return fmt::format("{:020} {:7}\n", size, is_private ? "private" : "public");
}
constexpr std::int64_t kEntryLineBytes = 29;

/// Of all this process's drafts.
std::atomic<std::int64_t>& drafted_bytes() {
  static std::atomic<std::int64_t> bytes = 0;
  return bytes;
}

/// Removes the oldest files if there is more than `most`, with some to spare. Gives the bytes that are left.
std::int64_t trim_folder(const std::string& folder, std::int64_t most) {
  namespace fs = std::filesystem;
  std::vector<std::tuple<std::time_t, long, std::int64_t, std::string>> files;
  std::int64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    struct stat status{};
    if (::lstat(entry->path().c_str(), &status) != 0) continue;
    const auto used_at = os::modified_time(status);
    files.emplace_back(used_at.tv_sec, used_at.tv_nsec, status.st_size, entry->path());
    total += status.st_size;
  }
  if (total <= most) return total;
  std::ranges::sort(files);
  for (const auto& [seconds, nanoseconds, size, path] : files) {
    if (total <= most - most / 16) break;
    ::unlink(path.c_str());
    total -= size;
  }
  return total;
}

}  // namespace

std::string DownloadCache::path_of(const std::string& key) const { return folder_ + "/" + sha256_of(key); }

std::optional<DownloadCache::Entry> DownloadCache::find(const std::string& key) const {
  if (max_bytes_ == 0) return std::nullopt;
  Descriptor file(::open(path_of(key).c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  std::string line(kEntryLineBytes, '\0');
  if (!file || ::fstat(file.get(), &status) != 0 ||
      ::read(file.get(), line.data(), line.size()) != kEntryLineBytes) {
    return std::nullopt;
  }
  const auto size = status.st_size - kEntryLineBytes;
  const bool is_private = line == entry_line(size, true);
  if (!is_private && line != entry_line(size, false)) return std::nullopt;
  ::futimens(file.get(), nullptr);
  return Entry{std::move(file), size, is_private};
}

void DownloadCache::make_room(std::int64_t added_bytes) const {
  static std::mutex mutex;
  // By folder: what may be added before it is measured again. Other servers add to it too.
  static std::map<std::string, std::int64_t> allowances;
  const std::scoped_lock lock(mutex);
  auto& allowance = allowances[folder_];
  allowance -= added_bytes;
  if (allowance < 0) allowance = std::min(max_bytes_ - trim_folder(folder_, max_bytes_), max_bytes_ / 16);
}

DownloadCache::Draft::Draft(const DownloadCache& cache, const std::string& key, bool is_private)
    : cache_(cache), place_(cache.path_of(key)), path_(place_ + ".XXXXXX"), is_private_(is_private) {
  if (cache.max_bytes_ == 0) return;
  ::mkdir(cache.folder_.c_str(), 0700);
  file_ = Descriptor(::mkostemp(path_.data(), O_CLOEXEC));
  if (file_ && ::lseek(file_.get(), kEntryLineBytes, SEEK_SET) < 0) discard();
}

void DownloadCache::Draft::add(std::string_view bytes) {
  if (!file_) return;
  size_ += std::ssize(bytes);
  drafted_bytes() += std::ssize(bytes);
  // A few large files must not push all the others out.
  if (drafted_bytes() > cache_.max_bytes_ / 2 || !write_all(file_.get(), bytes)) discard();
}

void DownloadCache::Draft::commit() {
  if (!file_) return;
  const auto line = entry_line(size_, is_private_);
  if (::pwrite(file_.get(), line.data(), line.size(), 0) == kEntryLineBytes &&
      ::rename(path_.c_str(), place_.c_str()) == 0) {
    cache_.make_room(size_ + kEntryLineBytes);
  }
  discard();
}

void DownloadCache::Draft::discard() {
  if (!file_) return;
  file_ = Descriptor();
  ::unlink(path_.c_str());
  drafted_bytes() -= size_;
}

}  // namespace sandbox::net

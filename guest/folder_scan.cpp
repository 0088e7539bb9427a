#include "guest/folder_scan.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fcntl.h>

#include "guest/file_clock.hpp"
#include "guest/shared/fingerprint.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// Other requests wait meanwhile.
constexpr std::chrono::milliseconds kLongestScan{25};
constexpr int kMostScannedNames = 50'000;
constexpr std::size_t kMostInnerFolders = 1000;

std::size_t count_helpers(std::size_t folders) {
  constexpr std::size_t kFoldersWorthAThread = 32;
  constexpr std::size_t kMostHelpers = 3;
  if (folders < kFoldersWorthAThread) return 0;
  return std::min(kMostHelpers, std::size_t{std::max(std::thread::hardware_concurrency(), 1U) - 1});
}

}  // namespace

Stamper::Stamper(bool heeds_mappings)
    : now_ns_(earliest_new_date_ns()), mapped_(heeds_mappings ? files_mapped_for_writing() : MappedFiles()) {}

/// Leaves the device out, since it differs after a restart.
std::int64_t Stamper::stamp_of(const struct stat& status) const {
  // A second change within the clock's tick would leave the same times. Some file systems tick in seconds.
  const std::int64_t tick_ns = status.st_ctim.tv_nsec == 0 ? 1'000'000'000 : 0;
  if (nanoseconds(status.st_ctim) + tick_ns >= now_ns_ || mapped_.may_have(status)) return 0;
  wire::QuickHash hash;
  hash.add(status.st_ino);
  hash.add(status.st_size);
  hash.add(status.st_mode);
  hash.add(nanoseconds(status.st_mtim));
  hash.add(nanoseconds(status.st_ctim));
  return static_cast<std::int64_t>(hash.value() | 1U);
}

FolderListing open_listing(const Workspace& workspace, const std::string& path) {
  auto folder = workspace.open_folder(path);
  FolderListing listing(folder ? ::fdopendir(folder.get()) : nullptr, ::closedir);
  if (listing) folder.release();
  return listing;
}

std::optional<FolderSummary> summarise_folder(const Workspace& workspace, const std::string& path,
                                              const Stamper& stamper,
                                              const std::function<bool(const char* name)>& watch) {
  const auto listing = open_listing(workspace, path);
  if (!listing) return std::nullopt;
  FolderSummary summary;
  for (int names = 0; const auto* entry = ::readdir(listing.get()); ++names) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (names > kMostScannedNames || summary.inner_folders.size() > kMostInnerFolders) return std::nullopt;
    if (entry->d_type == DT_DIR) {
      summary.inner_folders.emplace_back(name);
      continue;
    }
    struct stat status{};
    if (entry->d_type == DT_UNKNOWN || (watch && !watch(entry->d_name)) ||
        ::fstatat(::dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      return std::nullopt;
    const auto stamp = stamper.stamp_of(status);
    if (stamp == 0 || (watch && status.st_nlink > 1)) return std::nullopt;
    summary.fingerprint += wire::fingerprint(name, stamp);
  }
  return summary;
}

std::vector<std::optional<FolderSummary>> scan_folders(const Workspace& workspace,
                                                       std::span<const std::string> folders,
                                                       const Stamper& stamper) {
  std::vector<std::optional<FolderSummary>> scanned(folders.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&, deadline = Clock::now() + kLongestScan] {
    do {
      const auto index = next++;
      if (index >= folders.size()) return;
      scanned[index] = summarise_folder(workspace, folders[index], stamper);
    } while (Clock::now() < deadline);
  };
  // None outlasts this call, so the guest never forks beside one.
  std::vector<std::thread> helpers;
  try {
    for (auto left = count_helpers(folders.size()); left > 0; --left) helpers.emplace_back(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): at the pids limit, it works alone.
  }
  work();
  for (auto& helper : helpers) helper.join();
  scanned.resize(std::min(next.load(), folders.size()));
  return scanned;
}

}  // namespace sandbox::guest

#include "guest/quiet_folders.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/statfs.h>

#include "guest/shared/frames.hpp"

namespace sandbox::guest {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t kFileEvents = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_DONT_FOLLOW;
constexpr std::uint32_t kFolderEvents =
    kFileEvents | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF | IN_ONLYDIR;

/// Only in the first user namespace is a user's quota its own. In any other, it comes out of the developer's.
bool has_all_users() {
  unsigned long inside = 1;
  unsigned long count = 0;
  std::sscanf(read_small_file("/proc/self/uid_map").c_str(), "%lu %*u %lu", &inside, &count);
  return inside == 0 && count == UINT32_MAX;
}

/// Other machines do not write to it.
bool is_on_local_disk(const Workspace& workspace) {
  constexpr auto kLocal = std::to_array<unsigned long>(
      {OVERLAYFS_SUPER_MAGIC, EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC});
  struct statfs system{};
  return ::statfs(workspace.absolute("").c_str(), &system) == 0 &&
         std::ranges::count(kLocal, static_cast<unsigned long>(system.f_type)) > 0;
}

/// As a user that nothing else runs as, so that its watches leave root's and the commands' quotas alone.
Descriptor open_events_on_own_quota() {
  uid_t user = 0;
  if (::getrandom(&user, sizeof user, GRND_NONBLOCK) != sizeof user || ::geteuid() != 0) return {};
  const int dumpable = ::prctl(PR_GET_DUMPABLE);
  if (::seteuid(0x7F000000U | (user & 0xFEFFFFU)) != 0) return {};
  Descriptor events(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  if (::seteuid(0) != 0) std::abort();
  ::prctl(PR_SET_DUMPABLE, dumpable);
  return events;
}

/// A watch keeps its file's inode in memory, at about 2 KB. They may take an eighth of the sandbox's.
std::size_t count_affordable_watches() {
  constexpr std::size_t kMost = 250'000;
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (const auto bytes = std::strtoull(read_small_file(path).c_str(), nullptr, 10))
      return std::min<std::size_t>(kMost, bytes / 16'384);
  }
  return kMost;
}

ino_t inode_of_top(const Workspace& workspace) {
  struct stat top{};
  return ::fstat(workspace.open_folder("").get(), &top) == 0 ? top.st_ino : 0;
}

}  // namespace

const FolderSummary* QuietFolders::find(const std::string& path) const {
  const auto found = folders_.find(path);
  return found != folders_.end() && found->second.summary ? &*found->second.summary : nullptr;
}

void QuietFolders::catch_up(const Workspace& workspace) {
  for (std::string bytes; !(bytes = read_some(events_.get(), wire::kChunkBytes)).empty();) {
    for (std::size_t at = 0; at < bytes.size();) {
      inotify_event event{};
      std::memcpy(&event, &bytes[at], sizeof event);
      at += sizeof event;
      take_event(event.wd, event.mask, event.len > 0 ? &bytes[at] : "");
      at += event.len;
    }
  }
  if (const auto top = inode_of_top(workspace); std::exchange(top_, top) != top) folders_.clear();
}

void QuietFolders::take_event(int watch, std::uint32_t mask, std::string_view name) {
  if ((mask & IN_Q_OVERFLOW) != 0) return folders_.clear();
  const auto& path = paths_.at(folder_of_watch_.at(static_cast<std::size_t>(watch)));
  // A new workspace may get the old one's inode number.
  if (watch == top_watch_ && (mask & (IN_IGNORED | IN_MOVE_SELF)) != 0) return folders_.clear();
  if (const auto folder = folders_.find(path); folder != folders_.end()) folder->second.summary.reset();
  if ((mask & IN_ISDIR) == 0 || (mask & (IN_MOVE | IN_DELETE)) == 0) return;
  // That path, and all below it, now lead to other folders.
  const auto inner = (path.empty() ? "" : path + "/").append(name);
  folders_.erase(inner);
  folders_.erase(folders_.lower_bound(inner + "/"), folders_.lower_bound(inner + "0"));
}

void QuietFolders::wish_for(const std::vector<std::string>& folders) {
  // Fewer are quick to scan, and ending the watches would delay the sandbox's stop.
  constexpr std::size_t kFewFolders = 32;
  if (is_impossible_ || folders.size() < kFewFolders || !folders.front().empty()) return;
  wanted_.clear();
  std::ranges::copy_if(folders, std::back_inserter(wanted_),
                       [this](const auto& path) { return find(path) == nullptr; });
}

void QuietFolders::tend(const Workspace& workspace, bool is_alone) {
  if (!events_ && is_alone) is_impossible_ = !is_on_local_disk(workspace) || !start();
  if (!is_alone || is_impossible_) return wanted_.clear();
  catch_up(workspace);
  for (const auto deadline = Clock::now() + 2ms; !wanted_.empty() && Clock::now() < deadline;
       wanted_.pop_front())
    watch(workspace, wanted_.front());
}

bool QuietFolders::start() {
  if (!kernel_is_at_least(5, 4) || is_gvisor() || !has_all_users()) return false;
  most_watches_ = count_affordable_watches();
  events_ = open_events_on_own_quota();
  return static_cast<bool>(events_);
}

bool QuietFolders::add_watch(const std::string& path, std::uint32_t mask, std::uint32_t folder) {
  if (folder_of_watch_.size() > most_watches_) return false;
  const int watch = ::inotify_add_watch(events_.get(), path.c_str(), mask);
  if (watch < 0) return false;
  const auto place = static_cast<std::size_t>(watch);
  if (place >= folder_of_watch_.size()) folder_of_watch_.resize(place + 1);
  folder_of_watch_[place] = folder;
  if (folders_.empty()) top_watch_ = watch;
  return true;
}

void QuietFolders::watch(const Workspace& workspace, const std::string& path) {
  if (!path.empty() && !folders_.contains(split_path(path).first)) return;
  if (!workspace.open_folder(path) || find(path) != nullptr || paths_.size() > most_watches_) return;
  const auto absolute = workspace.absolute(path);
  if (!folders_.contains(path)) {
    const auto number = static_cast<std::uint32_t>(paths_.size());
    if (!add_watch(absolute, kFolderEvents, number)) return;
    paths_.push_back(path);
    folders_[path].number = number;
  }
  auto& folder = folders_.at(path);
  folder.summary = summarise_folder(
      workspace, path, Stamper(/*heeds_mappings=*/false),
      [&](const char* name) { return add_watch(absolute + "/" + name, kFileEvents, folder.number); });
}

}  // namespace sandbox::guest

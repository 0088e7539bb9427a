#include "guest/edit_ledger.hpp"

#include <array>
#include <span>

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/statvfs.h>

#include "guest/file_clock.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

constexpr const char* kLedgerPath = "/.sandbox-mcp/edits";
/// Watches come out of an allowance that the whole machine shares.
constexpr std::size_t kMostEntries = 4096;

}  // namespace

bool EditLedger::Entry::describes(const struct stat& file) const {
  const auto found_ns = nanoseconds(file.st_mtim);
  // An image keeps only whole seconds.
  return size == file.st_size &&
         (found_ns == modified_ns || found_ns == modified_ns - modified_ns % 1'000'000'000);
}

EditLedger::EditLedger(const Workspace& workspace, const TrueTimes& times)
    : workspace_(workspace), times_(times) {
  const auto saved = read_small_file(kLedgerPath);
  try {
    for (wire::Reader reader(saved); !reader.done();) {
      const auto loaded = reader.read<Entry>();
      auto& entry = entries_[loaded.path] = loaded;
      const auto file = examine(entry.path);
      if (!file || !entry.describes(*file)) continue;
      // After a restart, the watch that saw it is gone.
      if (use_by_times(*file) == Use::read) entry.use = Use::read;
      watch(entry);
    }
  } catch (const wire::Malformed&) {
    entries_.clear();
  }
}

void EditLedger::note_written(const std::string& path, Writer writer) {
  take_events();
  const auto file = examine(path);
  if (file && writer == Writer::agent) last_written_ns_ = nanoseconds(file->st_mtim);
  if (!file || (entries_.size() >= kMostEntries && !entries_.contains(path))) return;
  auto& entry = entries_.try_emplace(path, Entry{.path = path}).first->second;
  entry.is_listed_unasked |= writer == Writer::sync;
  begin_version(entry, *file, Use::unread);
}

Descriptor EditLedger::open_unnoticed(const std::string& path, const std::function<Descriptor(int)>& open) {
  const auto found = entries_.find(path);
  if (found != entries_.end()) unwatch(found->second);
  auto file = open(O_NOATIME);
  // Without CAP_FOWNER, only a file's owner may ask for that.
  if (!file && errno == EPERM) file = open(0);
  const int cause = errno;
  if (found != entries_.end()) watch(found->second);
  errno = cause;
  return file;
}

void EditLedger::stop_watching() {
  for (auto& [path, entry] : entries_) unwatch(entry);
}

void EditLedger::watch_again() {
  for (auto& [path, entry] : entries_) watch(entry);
}

void EditLedger::forget() {
  stop_watching();
  std::erase_if(entries_, [this](const auto& entry) { return examine(entry.first).has_value(); });
  forgotten_until_ns_ = has_children() ? await_file_clock() : promise_later_dates();
  save();
}

void EditLedger::keep(const std::vector<std::string>& paths) {
  survey(paths);
  for (const auto& path : paths) {
    if (const auto found = entries_.find(path); found != entries_.end())
      found->second.is_listed_unasked = true;
  }
  save();
}

std::vector<wire::Edited> EditLedger::survey(const std::vector<std::string>& paths) {
  take_events();
  std::map<std::string, bool> is_asked;
  for (const auto& [path, entry] : entries_) is_asked[path] = false;
  for (const auto& path : paths) is_asked[path] = true;

  std::vector<wire::Edited> found;
  for (const auto& [path, asked] : is_asked) {
    const auto file = examine(path);
    if (file && nanoseconds(file->st_ctim) <= forgotten_until_ns_ && !entries_.contains(path)) continue;
    auto& entry = entries_.try_emplace(path, Entry{.path = path}).first->second;
    if (file && !entry.describes(*file)) begin_version(entry, *file, use_by_times(*file));
    const bool is_unwatched = entry.use != Use::read && entry.watch < 0;
    if (file && is_unwatched && use_by_times(*file) != Use::unread) entry.use = use_by_times(*file);
    if (file && (asked || entry.is_listed_unasked)) {
      auto dated = *file;
      times_.restore(path, dated);
      found.push_back({path, entry.use, nanoseconds(dated.st_ctim)});
    }
    if (!file && (asked || entry.use == Use::read || entry.is_listed_unasked)) {
      note_deleted(entry);
      found.push_back({path, Use::deleted, entry.deleted_ns});
    }
    if ((!file && entry.use != Use::deleted) || entries_.size() > kMostEntries) {
      unwatch(entry);
      entries_.erase(path);
    }
  }
  save();
  return found;
}

std::optional<struct stat> EditLedger::examine(const std::string& path) const {
  struct stat file{};
  const bool is_file = ::lstat(workspace_.absolute(path).c_str(), &file) == 0 && S_ISREG(file.st_mode);
  return is_file ? std::optional(file) : std::nullopt;
}

EditLedger::Use EditLedger::use_by_times(const struct stat& file) const {
  const auto read_ns = nanoseconds(file.st_atim);
  if (read_ns > nanoseconds(file.st_ctim)) return Use::read;
  const bool is_from_layer = file.st_mtim.tv_nsec == 0 && read_ns == nanoseconds(file.st_mtim);
  struct statvfs mount{};
  ::statvfs(workspace_.absolute("").c_str(), &mount);
  return is_from_layer || (mount.f_flag & ST_NOATIME) != 0 ? Use::unknown : Use::unread;
}

void EditLedger::begin_version(Entry& entry, const struct stat& file, Use use) {
  unwatch(entry);
  entry.is_listed_unasked |= entry.use == Use::read;
  entry.size = file.st_size;
  entry.modified_ns = nanoseconds(file.st_mtim);
  entry.use = use;
  watch(entry);
}

void EditLedger::note_deleted(Entry& entry) {
  if (std::exchange(entry.use, Use::deleted) == Use::deleted) return;
  entry.is_listed_unasked = true;
  // A deletion dates the nearest folder that is left. So do later changes there, which is why this is kept.
  struct stat folder{};
  auto path = entry.path;
  while (!path.empty()) {
    path = std::string(split_path(path).first);
    if (::lstat(workspace_.absolute(path).c_str(), &folder) == 0) break;
  }
  entry.deleted_ns = nanoseconds(folder.st_ctim);
}

void EditLedger::watch(Entry& entry) {
  if (entry.use == Use::read) return;
  if (!events_) events_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  entry.watch = ::inotify_add_watch(events_.get(), workspace_.absolute(entry.path).c_str(),
                                    IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW);
  // A second name of one file gets the same watch, and goes by the file's times.
  if (entry.watch >= 0 && !watched_.emplace(entry.watch, entry.path).second) entry.watch = -1;
}

void EditLedger::unwatch(Entry& entry) {
  if (entry.watch < 0) return;
  ::inotify_rm_watch(events_.get(), entry.watch);
  take_events();
  watched_.erase(std::exchange(entry.watch, -1));
}

void EditLedger::take_events() {
  // An event on a file, unlike one on a folder, carries no name.
  std::array<inotify_event, 64> events{};
  for (ssize_t size = 0; events_ && (size = ::read(events_.get(), events.data(), sizeof events)) > 0;) {
    for (const auto& event : std::span(events).first(static_cast<std::size_t>(size) / sizeof events[0])) {
      const auto path = watched_.extract(event.wd);
      const auto entry = path ? entries_.find(path.mapped()) : entries_.end();
      if (entry == entries_.end()) continue;
      entry->second.watch = -1;
      if ((event.mask & IN_OPEN) != 0) entry->second.use = Use::read;
    }
  }
}

void EditLedger::save() const {
  if (entries_.empty()) {
    ::unlink(kLedgerPath);
    return;
  }
  std::string bytes;
  for (const auto& [path, entry] : entries_) wire::append(bytes, entry);
  constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  write_all(Descriptor(::open(kLedgerPath, kFlags, 0600)).get(), bytes);
}

}  // namespace sandbox::guest

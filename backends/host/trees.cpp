#include "backends/host/trees.hpp"

#include <climits>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "backends/host/strings.hpp"
#include "core/base/byte_size.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/os/files.hpp"

// NOLINTBEGIN(misc-no-recursion): each walk has a bound on its depth.
namespace sandbox::host {
namespace {

constexpr int kMostDepth = 1024;

/// An open file or folder. One whose mode shuts its owner out has another for as long as this lasts.
class Opened {
 public:
  Opened(int parent, const std::string& name, const struct stat& status, Owner owner) {
    const mode_t needed = S_ISDIR(status.st_mode) ? S_IRUSR | S_IXUSR : S_IRUSR;
    // Reads of the server's must not pass for a command's.
    const int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC | (status.st_uid == ::geteuid() ? O_NOATIME : 0);
    if (owner == Owner::user || (status.st_mode & needed) == needed) {
      file_ = Descriptor(::openat(parent, name.c_str(), flags | O_NOFOLLOW));
    } else if (const Descriptor pin{::openat(parent, name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC)};
               is_like(pin, status)) {
      const auto path = fmt::format("/proc/self/fd/{}", pin.get());
      ::chmod(path.c_str(), status.st_mode | needed);
      file_ = Descriptor(::open(path.c_str(), flags));
      mode_to_restore_ = status.st_mode & ALLPERMS;
    }
    if (file_ && !is_like(file_, status)) file_ = Descriptor();
  }
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;
  ~Opened() {
    if (mode_to_restore_) ::fchmod(file_.get(), *mode_to_restore_);
  }

  int get() const { return file_.get(); }
  explicit operator bool() const { return static_cast<bool>(file_); }
  void let_owner_write() {
    mode_to_restore_.reset();
    ::fchmod(get(), S_IRWXU);
  }

 private:
  static bool is_like(const Descriptor& file, const struct stat& status) {
    struct stat now{};
    return ::fstat(file.get(), &now) == 0 && (now.st_mode & S_IFMT) == (status.st_mode & S_IFMT);
  }

  Descriptor file_;
  std::optional<mode_t> mode_to_restore_;
};

std::vector<std::string> names_in(int folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::fdopendir(::fcntl(folder, F_DUPFD_CLOEXEC, 0)),
                                                    ::closedir);
  if (listing) ::rewinddir(listing.get());
  while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

std::optional<struct stat> status_of(int parent, const std::string& name) {
  struct stat status{};
  return ::fstatat(parent, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0 ? std::optional(status)
                                                                            : std::nullopt;
}

/// Shares the blocks where the file system can, and keeps holes.
bool copy_content(int from, int to, off_t size) {
  if (size == 0 || ::ioctl(to, FICLONE, from) == 0) return true;
  std::string block(static_cast<std::size_t>(std::min<off_t>(size, kMiB)), 0);
  for (off_t at = 0; (at = ::lseek(from, at, SEEK_DATA)) >= 0 && at < size;) {
    const auto count = ::pread(from, block.data(), block.size(), at);
    if (count == 0) break;
    if (count < 0 || ::pwrite(to, block.data(), static_cast<std::size_t>(count), at) != count) return false;
    at += count;
  }
  return ::ftruncate(to, size) == 0;
}

struct TreeCopy {
  void copy(int from, const std::string& name, int to, const std::string& new_name, const std::string& path,
            int depth) {
    const auto status = status_of(from, name);
    if (!status || left_out.contains(path)) return;
    bytes += status->st_blocks * S_BLKSIZE;
    if (bytes > most_bytes || depth > kMostDepth) {
      throw Error(
          ErrorCode::capacity_exceeded,
          fmt::format("A copy would take over {} (SANDBOX_MCP_MAX_DISK_BYTES), or be over {} folders deep. "
                      "Delete files first.",
                      format_byte_size(most_bytes), kMostDepth));
    }
    if (links && S_ISREG(status->st_mode) && ::linkat(from, name.c_str(), to, new_name.c_str(), 0) == 0)
      return;
    if (S_ISDIR(status->st_mode) || S_ISREG(status->st_mode)) {
      const Opened source(from, name, *status, owner);
      if (!source && (owner == Owner::user || errno == ENOENT)) return;
      if (!source) throw storage_error("read", path);
      copy_opened(source.get(), *status, to, new_name, path, depth);
    } else if (!copy_other(from, name, *status, to)) {
      throw storage_error("copy", path);
    }
    ::utimensat(to, new_name.c_str(), std::array{status->st_atim, status->st_mtim}.data(),
                AT_SYMLINK_NOFOLLOW);
  }

  void copy_opened(int source, const struct stat& status, int to, const std::string& name,
                   const std::string& path, int depth) {
    const bool is_folder = S_ISDIR(status.st_mode);
    if (is_folder) ::mkdirat(to, name.c_str(), S_IRWXU);
    const int flags = is_folder ? O_RDONLY | O_DIRECTORY : O_WRONLY | O_CREAT | O_EXCL;
    const Descriptor made(::openat(to, name.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!made || (!is_folder && !copy_content(source, made.get(), status.st_size)))
      throw storage_error("copy", path);
    if (is_folder) {
      for (const auto& inner : names_in(source))
        copy(source, inner, made.get(), inner, join_path(path, inner), depth + 1);
      // An overlay marks so a folder that hides the one below.
      if (owner == Owner::sandbox) os::copy_attributes(source, made.get());
    }
    ::fchmod(made.get(), status.st_mode & (ACCESSPERMS | S_ISVTX));
  }

  /// A socket or a pipe is of no use without its process.
  static bool copy_other(int from, const std::string& name, const struct stat& status, int to) {
    if (S_ISCHR(status.st_mode) && status.st_rdev == 0) return ::mknodat(to, name.c_str(), S_IFCHR, 0) == 0;
    if (!S_ISLNK(status.st_mode)) return true;
    std::string target(PATH_MAX, 0);
    return ::readlinkat(from, name.c_str(), target.data(), target.size() - 1) >= 0 &&
           ::symlinkat(target.c_str(), to, name.c_str()) == 0;
  }

  Owner owner;
  const std::set<std::string>& left_out;
  std::int64_t most_bytes;
  bool links = false;
  std::int64_t bytes = 0;
};

/// Moves what lies too deep up into `top`. Gives whether it did.
bool empty_folder(int folder, int top, int depth) {
  bool has_moved = false;
  for (const auto& name : names_in(folder)) {
    if (::unlinkat(folder, name.c_str(), 0) == 0) continue;
    const auto status = status_of(folder, name);
    if (!status || !S_ISDIR(status->st_mode)) continue;
    Opened inner(folder, name, *status, Owner::sandbox);
    if (!inner) continue;
    inner.let_owner_write();
    has_moved |= depth == kMostDepth ? ::renameat(folder, name.c_str(), top, new_id("deep-").c_str()) == 0
                                     : empty_folder(inner.get(), top, depth + 1);
    ::unlinkat(folder, name.c_str(), AT_REMOVEDIR);
  }
  return has_moved;
}

bool remove_at(int parent, const std::string& name) {
  const auto status = status_of(parent, name);
  if (!status) return true;
  if (S_ISDIR(status->st_mode)) {
    Opened top(parent, name, *status, Owner::sandbox);
    top.let_owner_write();
    while (empty_folder(top.get(), top.get(), 0)) continue;
  }
  return ::unlinkat(parent, name.c_str(), S_ISDIR(status->st_mode) ? AT_REMOVEDIR : 0) == 0 ||
         errno == ENOENT;
}

std::int64_t measure_at(int parent, const std::string& name, int depth) {
  const auto status = status_of(parent, name);
  if (!status) return 0;
  auto bytes = status->st_blocks * S_BLKSIZE;
  if (!S_ISDIR(status->st_mode))
    return bytes / static_cast<std::int64_t>(std::max<nlink_t>(status->st_nlink, 1));
  const Opened folder(parent, name, *status, Owner::sandbox);
  if (!folder || depth == kMostDepth) return bytes;
  for (const auto& inner : names_in(folder.get())) bytes += measure_at(folder.get(), inner, depth + 1);
  return bytes;
}

}  // namespace

Error storage_error(const std::string& action, const std::string& path) {
  const auto cause = std::generic_category().message(errno);
  return {ErrorCode::storage_error, fmt::format("The server could not {} '{}' for a sandbox: {}. Free some "
                                                "space in the state directory, or mend its permissions.",
                                                action, printable(abbreviate(path, 200)), cause)};
}

std::int64_t copy_tree(const std::string& from, const std::string& to, Owner owner,
                       const std::set<std::string>& left_out, std::int64_t most_bytes) {
  TreeCopy copy{owner, left_out, most_bytes};
  copy.copy(AT_FDCWD, from, AT_FDCWD, to, "", 0);
  return copy.bytes;
}

void link_tree(const std::string& from, const std::string& to) {
  TreeCopy{Owner::user, {}, INT64_MAX, true}.copy(AT_FDCWD, from, AT_FDCWD, to, "", 0);
}

void remove_tree(const std::string& path) {
  if (!remove_at(AT_FDCWD, path)) throw storage_error("remove", path);
}

std::int64_t measure_tree(const std::string& path) { return measure_at(AT_FDCWD, path, 0); }

TreeMaker::TreeMaker(const std::string& top) {
  if (::mkdir(top.c_str(), 0755) != 0) ::chmod(top.c_str(), 0755);
  top_ = Descriptor(::open(top.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!top_) throw storage_error("make", top);
}

Descriptor TreeMaker::folder(std::string_view path) const {
  Descriptor current(::fcntl(top_.get(), F_DUPFD_CLOEXEC, 0));
  for (const auto& name : pieces_of(path, '/')) {
    const auto status = status_of(current.get(), name);
    if (!status || !S_ISDIR(status->st_mode)) {
      ::unlinkat(current.get(), name.c_str(), 0);
      ::mkdirat(current.get(), name.c_str(), 0755);
    } else if ((status->st_mode & S_IRWXU) != S_IRWXU) {
      Opened(current.get(), name, *status, Owner::sandbox).let_owner_write();
    }
    current =
        Descriptor(::openat(current.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!current) throw storage_error("make", std::string(path));
  }
  return current;
}

void TreeMaker::file(const std::string& path, std::string_view content) const {
  const auto parent = folder(parent_of(path));
  const std::string name(base_name(path));
  if (const auto status = status_of(parent.get(), name)) {
    if (S_ISREG(status->st_mode)) return;
    remove_at(parent.get(), name);
  }
  const Descriptor made(::openat(parent.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (!made || !write_all(made.get(), content)) throw storage_error("make", path);
}

void TreeMaker::replace_file(const std::string& path, std::string_view content) const {
  if (!remove_at(folder(parent_of(path)).get(), std::string(base_name(path))))
    throw storage_error("make", path);
  file(path, content);
}

void TreeMaker::link(const std::string& path, const std::string& target) const {
  const auto parent = folder(parent_of(path));
  const std::string name(base_name(path));
  if (!remove_at(parent.get(), name) || ::symlinkat(target.c_str(), parent.get(), name.c_str()) != 0)
    throw storage_error("make", path);
}

void TreeMaker::whiteout(const std::string& path) const {
  if (::mknodat(folder(parent_of(path)).get(), std::string(base_name(path)).c_str(), S_IFCHR, 0) != 0)
    throw storage_error("hide", path);
}

bool TreeMaker::has_folder(const std::string& path) const {
  Descriptor current(::fcntl(top_.get(), F_DUPFD_CLOEXEC, 0));
  for (const auto& name : pieces_of(path, '/'))
    current =
        Descriptor(::openat(current.get(), name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return static_cast<bool>(current);
}

}  // namespace sandbox::host
// NOLINTEND(misc-no-recursion)

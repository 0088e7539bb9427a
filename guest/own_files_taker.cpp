#include <array>
#include <map>
#include <ranges>

#include <fcntl.h>

#include "guest/file_clock.hpp"
#include "guest/own_files.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

class OwnFileTaker : public Stream {
 public:
  void receive(const wire::Frame& frame) override {
    if (frame.type == wire::FrameType::end) finish();
    if (frame.type != wire::FrameType::data) return;
    for (wire::Reader reader(frame.payload); !reader.done();) {
      const auto bytes = reader.read<std::string_view>();
      if (bytes.empty()) take(reader.read<OwnRecord>());
      if (!write_all(file_.get(), bytes)) refuse_with_errno("cannot write " + file_record_.path);
    }
  }

  std::optional<Output> produce() override {
    return is_finished_ ? std::optional(chunk_or_end("")) : std::nullopt;
  }

 private:
  using Kind = OwnRecord::Kind;

  void take(const OwnRecord& record) {
    close_file();
    const auto& path = record.path;
    check_place(path);
    const bool is_there = unnamed_.erase(path) > 0;
    if (record.kind == Kind::of_image) return check_same(record);
    if (record.kind == Kind::own && S_ISDIR(record.mode)) return enter_folder(record);
    if (is_there) remove_all(path);
    if (!make(record)) refuse_with_errno("cannot make " + path);
    if (file_) file_record_ = record;
    if (!file_ && record.kind == Kind::own) set_attributes(record);
  }

  /// The sender is not trusted. Each path must be new, and directly in a folder that was entered, so none
  /// leads through a link or into a mount.
  void check_place(const std::string& path) {
    const auto [folder, name] = split_path(path);
    const bool is_in_place = folders_.empty()
                                 ? path.empty()
                                 : path.starts_with('/') && folders_.contains(folder) && !name.empty() &&
                                       name != "." && name != ".." && name.find('\0') == std::string::npos;
    if (!is_in_place || never_copied_.contains(path) || !named_.insert(path).second)
      throw Refusal("there is no place for " + path);
  }

  static void check_same(const OwnRecord& record) {
    struct stat file{};
    if (::lstat(record.path.c_str(), &file) != 0 || nanoseconds(file.st_ctim) != record.changed_ns ||
        nanoseconds(file.st_mtim) != record.modified_ns || file.st_mode != record.mode) {
      throw Refusal("the image lacks " + record.path);
    }
  }

  void enter_folder(const OwnRecord& record) {
    const auto& path = record.path;
    if (is_folder(path)) {
      refuse_extended_attributes(path);
      for (auto& inner : paths_in(path)) unnamed_.insert(std::move(inner));
    } else {
      remove_all(path);
      if (::mkdir(path.c_str(), 0700) != 0) refuse_with_errno("cannot make " + path);
    }
    folders_.emplace(path, record);
  }

  bool make(const OwnRecord& record) {
    const char* path = record.path.c_str();
    if (record.kind == Kind::hard_link)
      return named_.contains(record.target) && ::link(record.target.c_str(), path) == 0;
    if (S_ISLNK(record.mode)) return ::symlink(record.target.c_str(), path) == 0;
    if (S_ISFIFO(record.mode)) return ::mkfifo(path, 0600) == 0;
    file_ = Descriptor(::open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    return static_cast<bool>(file_);
  }

  void close_file() {
    if (std::exchange(file_, Descriptor())) set_attributes(file_record_);
  }

  static void set_attributes(const OwnRecord& record) {
    const char* path = or_root(record.path);
    // In whole seconds, as an image has them. That is how the checks for stale builds know a copy.
    const timespec time{.tv_sec = as_timespec(record.modified_ns).tv_sec};
    const std::array times{time, time};
    struct stat file{};
    // A new owner clears the set-id bits, and the kernel may drop one without a word.
    if (::lchown(path, record.uid, record.gid) != 0 ||
        (!S_ISLNK(record.mode) && ::chmod(path, record.mode & ALLPERMS) != 0) ||
        ::utimensat(AT_FDCWD, path, times.data(), AT_SYMLINK_NOFOLLOW) != 0 || ::lstat(path, &file) != 0 ||
        file.st_mode != record.mode) {
      throw Refusal(std::string("cannot give its owner and mode to ") + path);
    }
  }

  static bool is_folder(const std::string& path) {
    struct stat file{};
    return ::lstat(or_root(path), &file) == 0 && S_ISDIR(file.st_mode);
  }

  void remove_all(const std::string& top) const {
    if (never_copied_.contains(top) || ::unlink(top.c_str()) == 0 || errno == ENOENT) return;
    std::vector<std::string> paths{top};
    for (std::size_t index = 0; index < paths.size(); ++index) {
      if (never_copied_.contains(paths[index])) throw Refusal("cannot remove " + paths[index]);
      if (is_folder(paths[index])) std::ranges::move(paths_in(paths[index]), std::back_inserter(paths));
    }
    for (const auto& path : std::views::reverse(paths)) {
      if (::remove(path.c_str()) != 0) refuse_with_errno("cannot remove " + path);
    }
  }

  void finish() {
    close_file();
    for (const auto& path : unnamed_) remove_all(path);
    // Last, since what happens in a folder renews its time.
    for (const auto& [path, record] : std::views::reverse(folders_)) set_attributes(record);
    promise_later_dates();
    is_finished_ = true;
  }

  const std::set<std::string> never_copied_ = paths_never_copied();
  std::map<std::string, OwnRecord> folders_;
  std::set<std::string> named_;
  /// What this container has in those folders, and no record has named so far.
  std::set<std::string> unnamed_;
  Descriptor file_;
  OwnRecord file_record_;
  bool is_finished_ = false;
};

}  // namespace

std::unique_ptr<Stream> start_taking_own_files() { return std::make_unique<OwnFileTaker>(); }

}  // namespace sandbox::guest

#include <array>
#include <cstdio>

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "guest/file_clock.hpp"
#include "guest/file_streams.hpp"
#include "guest/shared/file_times.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

constexpr int kNewFile = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;

std::string draft_name() { return ".sandbox-mcp-" + std::to_string(Clock::now().time_since_epoch().count()); }

class Upload : public Stream {
 public:
  void receive(const wire::Frame& frame) final {
    // Another upload may have ended since this one began.
    await_promised_tick();
    if (frame.type == wire::FrameType::data) take(frame.payload);
    if (frame.type != wire::FrameType::end) return;
    finish();
    finished_ = true;
  }

  std::optional<Output> produce() final {
    return finished_ ? std::optional(Output{wire::FrameType::end, ""}) : std::nullopt;
  }

 private:
  virtual void take(const std::string& chunk) = 0;
  virtual void finish() = 0;

  bool finished_ = false;
};

/// Writes beside the file and then renames, so that a failed write leaves the old content.
class FileWriter : public Upload {
 public:
  FileWriter(const Workspace& workspace, EditLedger& edits, const std::string& path)
      : edits_(edits), path_(workspace.resolve(path)) {
    const auto [parent, name] = split_path(path_);
    name_ = name;
    folder_ = workspace.open_folder(parent, Workspace::IfMissing::make);
    if (!folder_ && errno == ENOTDIR) {
      throw Refusal("a file is where its folder should be; remove that with a command first");
    }
    if (!folder_) refuse_with_errno("cannot make its folder");
    struct stat old{};
    const bool exists =
        ::fstatat(folder_.get(), name_.c_str(), &old, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
      throw Refusal("it is a folder or a special file; name a file, or remove it with a command first");
    }
    mode_ = exists ? old.st_mode & 0777 : 0644;
    file_ = Descriptor(::openat(folder_.get(), draft_.c_str(), kNewFile, 0600));
    if (!file_) refuse_with_errno("cannot create it");
    workspace.hand_over(file_.get());
  }
  ~FileWriter() override { ::unlinkat(folder_.get(), draft_.c_str(), 0); }

 private:
  void take(const std::string& chunk) override {
    if (!write_all(file_.get(), chunk)) refuse_with_errno("cannot write it");
  }

  void finish() override {
    ::fchmod(file_.get(), mode_);
    // The kernel dates files in ticks. One written in the tick of the last build would look built already.
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME, &now);
    ::futimens(file_.get(), std::array{timespec{.tv_nsec = UTIME_OMIT}, now}.data());
    // A program cannot be run while it is open for writing.
    file_ = Descriptor();
    if (::renameat(folder_.get(), draft_.c_str(), folder_.get(), name_.c_str()) != 0) {
      refuse_with_errno("cannot replace it");
    }
    edits_.note_written(path_, EditLedger::Writer::agent);
  }

  EditLedger& edits_;
  std::string path_;
  std::string name_;
  std::string draft_ = draft_name();
  mode_t mode_ = 0;
  Descriptor folder_;
  Descriptor file_;
};

class Stocker : public Upload {
 public:
  Stocker(Stock& stock, const std::string& folder, std::string name) : stock_(stock), name_(std::move(name)) {
    // O_TMPFILE is too new on overlayfs.
    const auto path = folder + "/" + draft_name();
    file_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file_ || ::unlink(path.c_str()) != 0) refuse_with_errno("cannot create it");
  }

 private:
  void take(const std::string& chunk) override {
    if (!write_all(file_.get(), chunk)) refuse_with_errno("cannot write it");
  }
  void finish() override { stock_[name_] = std::move(file_); }

  Stock& stock_;
  std::string name_;
  Descriptor file_;
};

class Unpacker : public Upload {
 public:
  Unpacker(const Workspace& workspace, EditLedger& edits, const Stock& stock, bool spares_writes)
      : workspace_(workspace),
        edits_(edits),
        stock_(stock),
        spared_after_ns_(spares_writes ? await_file_clock() : INT64_MAX) {}
  /// Half a file would look like an edit.
  ~Unpacker() override {
    if (file_) ::unlinkat(parent_.get(), file_name_.c_str(), 0);
  }

 private:
  void take(const std::string& chunk) override {
    for (wire::Reader reader(chunk); !reader.done();) {
      auto piece = reader.read<wire::Piece>();
      if (!piece.path.empty()) {
        close_file();
        has_project_files_ |= piece.path != ".git" && !piece.path.starts_with(".git/");
        piece.mode == 0 ? remove(piece.path) : create(piece);
      }
      if (file_ && !fill(piece)) refuse_with_errno("cannot write '" + current_.path + "'");
    }
  }

  bool fill(const wire::Piece& piece) const {
    if ((piece.mode & wire::Piece::kStocked) == 0) return write_all(file_.get(), piece.content);
    const auto found = stock_.find(piece.content);
    if (found == stock_.end()) throw Refusal("'" + piece.path + "' is no longer in stock");
    for (off_t offset = 0;;) {
      const auto count = ::sendfile(file_.get(), found->second.get(), &offset, std::size_t{1} << 30U);
      if (count <= 0) return count == 0;
    }
  }

  void finish() override {
    close_file();
    // Last, and deepest first: filling a folder changes its time, and its mode may forbid filling it.
    for (; !folders_.empty(); folders_.pop_back()) {
      set_mode_and_time(workspace_.open_folder(folders_.back().path).get(), folders_.back());
    }
    // Then a listing can stamp the files. None lists the repository, and this wait holds up every request.
    if (!has_project_files_) return;
    const bool is_alone = spared_after_ns_ == INT64_MAX && !has_children();
    is_alone ? promise_later_dates() : await_file_clock();
  }

  void remove(const std::string& path) {
    parent_ = Descriptor();
    const auto [parent, name] = split_path(path);
    const auto folder = workspace_.open_folder(parent);
    refuse_if_written(folder.get(), path);
    if (!folder || ::unlinkat(folder.get(), name.c_str(), 0) == 0 || errno == ENOENT) return;
    if (errno != EISDIR) refuse_with_errno("cannot remove '" + path + "'");
    ::unlinkat(folder.get(), name.c_str(), AT_REMOVEDIR);
  }

  void create(const wire::Piece& piece) {
    current_ = {.path = piece.path, .mode = piece.mode, .modified_ns = piece.modified_ns};
    const auto [parent, name] = split_path(piece.path);
    if (!parent_ || parent != parent_path_) parent_ = workspace_.open_folder(parent_path_ = parent);
    // The image, or an earlier copy, may have something else in this place.
    const bool made = parent_ && (make(piece, name) || (errno == EEXIST && replace(piece, name)));
    if (!made) refuse_with_errno("cannot create '" + piece.path + "'");
    workspace_.hand_over(parent_.get(), file_ ? file_name_ : name);
    if (S_ISDIR(piece.mode)) folders_.push_back(current_);
    if (S_ISLNK(piece.mode)) {
      ::utimensat(parent_.get(), name.c_str(), file_times_at(piece.modified_ns).data(), AT_SYMLINK_NOFOLLOW);
    }
  }

  bool make(const wire::Piece& piece, const std::string& name) {
    if (S_ISDIR(piece.mode)) return ::mkdirat(parent_.get(), name.c_str(), 0755) == 0;
    if (S_ISLNK(piece.mode)) return ::symlinkat(piece.content.c_str(), parent_.get(), name.c_str()) == 0;
    file_name_ = name;
    file_ = Descriptor(::openat(parent_.get(), name.c_str(), kNewFile, 0600));
    return static_cast<bool>(file_);
  }

  bool replace(const wire::Piece& piece, const std::string& name) {
    if (S_ISREG(piece.mode)) return make(piece, draft_name());
    refuse_if_written(parent_.get(), piece.path);
    if (::unlinkat(parent_.get(), name.c_str(), 0) == 0) return make(piece, name);
    return errno == EISDIR && S_ISDIR(piece.mode);
  }

  void close_file() {
    if (!file_) return;
    set_mode_and_time(file_.get(), current_);
    const auto name = split_path(current_.path).second;
    if (name != file_name_) put_in_place_of(name);
    file_ = Descriptor();
  }

  void put_in_place_of(const std::string& name) {
    struct stat old{};
    struct stat fresh{};
    ::fstatat(parent_.get(), name.c_str(), &old, AT_SYMLINK_NOFOLLOW);
    ::fstat(file_.get(), &fresh);
    refuse_if_written(parent_.get(), current_.path);
    if (::renameat(parent_.get(), file_name_.c_str(), parent_.get(), name.c_str()) != 0) {
      refuse_with_errno("cannot replace '" + current_.path + "'");
    }
    // An image that was built from the project holds the same file, dated in whole seconds.
    const bool is_same =
        old.st_size == fresh.st_size && old.st_mtim.tv_nsec == 0 && old.st_mtime == fresh.st_mtime;
    if (!is_same) edits_.note_written(current_.path, EditLedger::Writer::sync);
  }

  void refuse_if_written(int folder, const std::string& path) const {
    struct stat file{};
    ::fstatat(folder, split_path(path).second.c_str(), &file, AT_SYMLINK_NOFOLLOW);
    // Either time alone can be late without a write: one comes from the host, and the other counts links.
    if (S_ISDIR(file.st_mode) ||
        std::min(nanoseconds(file.st_mtim), nanoseconds(file.st_ctim)) <= spared_after_ns_)
      return;
    throw Refusal("a job wrote to '" + path + "' during the sync, which stopped there; sync again");
  }

  static void set_mode_and_time(int descriptor, const wire::Piece& piece) {
    if (::fchmod(descriptor, piece.mode & 0777) != 0 ||
        ::futimens(descriptor, file_times_at(piece.modified_ns).data()) != 0) {
      refuse_with_errno("cannot set the mode and time of '" + piece.path + "'");
    }
  }

  const Workspace& workspace_;
  EditLedger& edits_;
  const Stock& stock_;
  std::int64_t spared_after_ns_;
  bool has_project_files_ = false;
  std::string parent_path_;
  Descriptor parent_;
  wire::Piece current_;
  Descriptor file_;
  /// A draft's, while it is to replace another file.
  std::string file_name_;
  std::vector<wire::Piece> folders_;
};

}  // namespace

std::unique_ptr<Stream> start_write(const Workspace& workspace, EditLedger& edits, const std::string& path) {
  return std::make_unique<FileWriter>(workspace, edits, path);
}

std::unique_ptr<Stream> start_stocking(Stock& stock, const wire::Stocking& request) {
  return std::make_unique<Stocker>(stock, request.folder, request.name);
}

std::unique_ptr<Stream> start_unpack(const Workspace& workspace, EditLedger& edits, const Stock& stock,
                                     bool spares_writes) {
  return std::make_unique<Unpacker>(workspace, edits, stock, spares_writes);
}

}  // namespace sandbox::guest

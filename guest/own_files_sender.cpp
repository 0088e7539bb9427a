#include <deque>
#include <map>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>

#include "guest/own_files.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// Finds the records, without the files' bytes.
class OwnFileSurvey {
 public:
  explicit OwnFileSurvey(const wire::OwnFiles& wish) : wish_(wish), room_(wish.most_bytes) {}

  std::deque<OwnRecord> walk() {
    const auto never_copied = paths_never_copied();
    for (add(""); !folders_.empty(); folders_.pop_front()) {
      for (const auto& path : paths_in(folders_.front())) {
        if (never_copied.contains(path) || (wish_.empties_tmp && path == "/tmp")) continue;
        add(path);
      }
    }
    if (wish_.empties_tmp && !never_copied.contains("/tmp"))
      records_.push_back({.path = "/tmp", .mode = S_IFDIR | 01777U, .modified_ns = wish_.since_ns});
    return std::move(records_);
  }

 private:
  void add(const std::string& path) {
    struct stat file{};
    if (::lstat(or_root(path), &file) != 0) refuse_with_errno("cannot examine " + path);
    // No process listens there, and no image would keep it.
    if (S_ISSOCK(file.st_mode)) return;
    OwnRecord record{.path = path,
                     .mode = file.st_mode,
                     .uid = file.st_uid,
                     .gid = file.st_gid,
                     .modified_ns = nanoseconds(file.st_mtim),
                     .changed_ns = nanoseconds(file.st_ctim)};
    if (!path.empty() && record.changed_ns < wish_.since_ns) {
      record.kind = OwnRecord::Kind::of_image;
      spend(wire::OwnFiles::kBytesPerPath / 8);
    } else {
      describe_own(record, file);
    }
    records_.push_back(std::move(record));
  }

  void describe_own(OwnRecord& record, const struct stat& file) {
    const auto& path = record.path;
    spend(wire::OwnFiles::kBytesPerPath);
    if (S_ISCHR(file.st_mode) || S_ISBLK(file.st_mode)) throw Refusal(path + " is a device");
    refuse_extended_attributes(path);
    if (S_ISDIR(file.st_mode)) return folders_.push_back(path);
    if (file.st_nlink > 1) {
      if (const auto [first, is_new] = first_names_.try_emplace({file.st_dev, file.st_ino}, path); !is_new) {
        record.kind = OwnRecord::Kind::hard_link;
        record.target = first->second;
        return;
      }
    }
    if (S_ISLNK(file.st_mode)) record.target = link_target(AT_FDCWD, path);
    spend(file.st_size);
  }

  void spend(std::int64_t bytes) {
    if (bytes > room_) throw Refusal("there are too many");
    room_ -= bytes;
  }

  wire::OwnFiles wish_;
  std::int64_t room_;
  std::deque<OwnRecord> records_;
  std::deque<std::string> folders_;
  std::map<std::pair<dev_t, ino_t>, std::string> first_names_;
};

class OwnFileSender : public Stream {
 public:
  OwnFileSender(std::deque<OwnRecord> records, EditLedger& edits)
      : records_(std::move(records)), edits_(edits) {
    edits_.stop_watching();
  }
  ~OwnFileSender() override { edits_.watch_again(); }

  std::optional<Output> produce() override {
    std::string chunk;
    while (chunk.size() < wire::kChunkBytes && !records_.empty()) {
      if (!(file_ ? add_bytes(chunk) : add_record(chunk))) continue;
      records_.pop_front();
      file_ = Descriptor();
    }
    return chunk_or_end(std::move(chunk));
  }

 private:
  // These two return whether the first record is done.

  bool add_record(std::string& chunk) {
    const auto& record = records_.front();
    chunk += wire::encode(std::string(), record);
    if (record.kind != OwnRecord::Kind::own || !S_ISREG(record.mode)) return true;
    file_ =
        Descriptor(::open(record.path.c_str(), O_RDONLY | O_NOFOLLOW | O_NOATIME | O_NONBLOCK | O_CLOEXEC));
    if (!file_) refuse_with_errno("cannot read " + record.path);
    return false;
  }

  bool add_bytes(std::string& chunk) {
    const auto& record = records_.front();
    bytes_.resize(wire::kChunkBytes - chunk.size());
    const auto count = ::read(file_.get(), bytes_.data(), bytes_.size());
    if (count < 0) refuse_with_errno("cannot read " + record.path);
    if (count > 0) {
      bytes_.resize(static_cast<std::size_t>(count));
      wire::append(chunk, bytes_);
      return false;
    }
    // A person's shell may have started since the survey.
    if (struct stat now{}; ::fstat(file_.get(), &now) != 0 || nanoseconds(now.st_ctim) != record.changed_ns)
      throw Refusal(record.path + " has changed meanwhile");
    return true;
  }

  std::deque<OwnRecord> records_;
  EditLedger& edits_;
  /// Of the first record, once that is sent.
  Descriptor file_;
  std::string bytes_;
};

}  // namespace

std::unique_ptr<Stream> start_sending_own_files(const wire::OwnFiles& wish, EditLedger& edits) {
  struct statfs root{};
  if (::statfs("/", &root) != 0 || root.f_type != OVERLAYFS_SUPER_MAGIC || is_gvisor())
    throw Refusal("they are on no overlay of the kernel's");
  return std::make_unique<OwnFileSender>(OwnFileSurvey(wish).walk(), edits);
}

}  // namespace sandbox::guest

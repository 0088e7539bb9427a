#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "guest/file_clock.hpp"
#include "guest/file_streams.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

using Kind = wire::Failure::Kind;

/// Leaves the device out, since it differs after a restart.
std::int64_t stamp_of(const struct stat& status, std::int64_t now_ns) {
  // A second change within the clock's tick would leave the same times. Some file systems tick in seconds.
  const std::int64_t tick_ns = status.st_ctim.tv_nsec == 0 ? 1'000'000'000 : 0;
  if (nanoseconds(status.st_ctim) + tick_ns >= now_ns) return 0;
  const auto facts = wire::encode(status.st_ino, status.st_size, status.st_mode, nanoseconds(status.st_mtim),
                                  nanoseconds(status.st_ctim));
  // FNV-1a: unlike std::hash, it is the same in every build.
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char byte : facts) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  return static_cast<std::int64_t>(hash | 1U);
}

class Lister : public Stream {
 public:
  Lister(const Workspace& workspace, wire::List request, bool is_dated, const TrueTimes* times)
      : workspace_(workspace),
        times_(times),
        folders_(std::move(request.folders)),
        may_wait_(request.tree == wire::Tree::artifacts),
        is_dated_(is_dated) {}

  std::optional<Output> produce() override {
    auto now_ns = earliest_new_date_ns();
    std::string chunk;
    while (chunk.size() < wire::kChunkBytes && (listing_ || open_next_folder())) {
      if (const auto* entry = ::readdir(listing_.get())) {
        describe(entry->d_name, now_ns, chunk);
      } else {
        listing_.reset();
      }
    }
    if (!chunk.empty()) return Output{wire::FrameType::data, std::move(chunk)};
    struct stat top{};
    ::lstat(workspace_.absolute("").c_str(), &top);
    return Output{wire::FrameType::end, wire::encode(nanoseconds(top.st_ctim))};
  }

 private:
  bool open_next_folder() {
    while (opened_ < folders_.size()) {
      const auto& path = folders_[opened_++];
      auto folder = workspace_.open_folder(path);
      if (!folder && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)) continue;
      if (folder) listing_.reset(::fdopendir(folder.get()));
      if (!listing_) refuse_with_errno("cannot list '" + path + "'");
      listed_folder_ = folder.release();
      return true;
    }
    return false;
  }

  void describe(const std::string& name, std::int64_t& now_ns, std::string& chunk) {
    if (name == "." || name == "..") return;
    const int folder = listed_folder_;
    struct stat status{};
    if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
      if (errno == ENOENT) return;
      refuse_with_errno("cannot examine '" + name + "'");
    }
    if (stamp_of(status, now_ns) == 0 && S_ISREG(status.st_mode) && std::exchange(may_wait_, false)) {
      await_file_clock();
      now_ns = file_clock_ns();
      return describe(name, now_ns, chunk);
    }
    const auto stamp = stamp_of(status, now_ns);
    const auto& parent = folders_[opened_ - 1];
    if (times_ != nullptr) times_->restore(parent.empty() ? name : parent + "/" + name, status);
    wire::append(chunk, wire::Listed{.folder = opened_ - 1,
                                     .name = name,
                                     .mode = status.st_mode | (is_dated_ ? wire::Listed::kDated : 0),
                                     .size = status.st_size,
                                     .link_target = S_ISLNK(status.st_mode) ? link_target(folder, name) : "",
                                     .changed_ns = nanoseconds(status.st_ctim),
                                     .stamp = stamp});
    if (is_dated_) wire::append(chunk, nanoseconds(status.st_mtim));
  }

  const Workspace& workspace_;
  const TrueTimes* times_;
  std::vector<std::string> folders_;
  /// Artifacts are listed the moment they are written, and a tick's wait saves copying them twice.
  bool may_wait_;
  bool is_dated_;
  std::uint32_t opened_ = 0;
  /// Owned by `listing_`.
  int listed_folder_ = 0;
  std::unique_ptr<DIR, int (*)(DIR*)> listing_{nullptr, ::closedir};
};

}  // namespace

std::unique_ptr<Stream> start_list(const Workspace& workspace, wire::List request, bool is_dated,
                                   const TrueTimes* times) {
  return std::make_unique<Lister>(workspace, std::move(request), is_dated, times);
}

std::unique_ptr<Stream> start_read(const Workspace& workspace, EditLedger& edits, const wire::Read& request) {
  const auto path = request.follow_links ? workspace.resolve(request.path) : request.path;
  const auto [parent, name] = split_path(path);
  const auto folder = workspace.open_folder(parent);
  struct stat status{};
  if (!folder || ::fstatat(folder.get(), name.c_str(), &status, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) != 0) {
    refuse_with_errno("cannot find it");
  }
  if (S_ISDIR(status.st_mode)) throw Refusal("it is a folder", Kind::folder, 0, path);
  if (!S_ISREG(status.st_mode)) throw Refusal("it is not a regular file", Kind::not_a_file);
  if (status.st_size > request.max_bytes) throw Refusal("it is too large", Kind::too_large, status.st_size);
  auto file = edits.open_unnoticed(path, [&folder, own_name = name](int flags) {
    // Non-blocking, in case a pipe has just taken the file's place.
    return Descriptor(
        ::openat(folder.get(), own_name.c_str(), flags | O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  });
  if (!file) refuse_with_errno("cannot open it");
  return stream_file(std::move(file));
}

std::unique_ptr<Stream> stream_file(Descriptor file) {
  return stream_from(
      [source = std::move(file)] { return chunk_or_end(read_some(source.get(), wire::kChunkBytes)); });
}

}  // namespace sandbox::guest

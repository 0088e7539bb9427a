#include <deque>

#include <fcntl.h>
#include <sys/stat.h>

#include "guest/file_clock.hpp"
#include "guest/file_streams.hpp"
#include "guest/folder_scan.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

using Kind = wire::Failure::Kind;

class Lister : public Stream {
 public:
  Lister(const Workspace& workspace, wire::List request, ListExtras extras)
      : workspace_(workspace),
        times_(extras.times),
        stamper_(extras.heeds_mappings),
        folders_(std::move(request.folders)),
        fingerprints_(std::move(extras.fingerprints)),
        may_wait_(request.tree == wire::Tree::artifacts),
        is_dated_(extras.is_dated) {
    if (fingerprints_.size() != folders_.size()) return;
    for (const auto& path : folders_) {
      const auto* known = extras.quiet != nullptr ? extras.quiet->find(path) : nullptr;
      known_.push_back(known != nullptr ? std::optional(*known) : std::nullopt);
      if (known == nullptr) unknown_.push_back(path);
    }
  }

  std::optional<Output> produce() override {
    std::string chunk;
    while (chunk.size() < wire::kChunkBytes && (listing_ || opened_ < folders_.size())) {
      if (!listing_) {
        // One scan for each chunk, so that other requests get their turn.
        if (is_scan_due() && !chunk.empty()) break;
        open_next_folder(chunk);
      } else if (const auto name = next_name()) {
        describe(*name, chunk);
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
  bool is_scan_due() const { return !known_.empty() && !known_[opened_] && scanned_.empty(); }

  std::optional<FolderSummary> next_summary() {
    if (known_.empty()) return std::nullopt;
    if (known_[opened_]) return std::move(known_[opened_]);
    if (is_scan_due()) {
      std::ranges::move(scan_folders(workspace_, std::span(unknown_).subspan(scanned_so_far_), stamper_),
                        std::back_inserter(scanned_));
      scanned_so_far_ += scanned_.size();
    }
    auto summary = std::move(scanned_.front());
    scanned_.pop_front();
    return summary;
  }

  void open_next_folder(std::string& chunk) {
    only_names_.reset();
    if (auto summary = next_summary(); summary && summary->fingerprint == fingerprints_[opened_])
      only_names_ = std::move(summary->inner_folders);
    if (only_names_) wire::append(chunk, wire::Listed{.folder = opened_, .mode = wire::Listed::kUnchanged});
    const auto& path = folders_[opened_++];
    if (only_names_ && only_names_->empty()) return;
    listing_ = open_listing(workspace_, path);
    if (!listing_ && errno != ENOENT && errno != ENOTDIR && errno != ELOOP)
      refuse_with_errno("cannot list '" + path + "'");
  }

  std::optional<std::string> next_name() {
    if (!only_names_) {
      const auto* entry = ::readdir(listing_.get());
      return entry != nullptr ? std::optional<std::string>(entry->d_name) : std::nullopt;
    }
    if (only_names_->empty()) return std::nullopt;
    auto name = std::move(only_names_->back());
    only_names_->pop_back();
    return name;
  }

  void describe(const std::string& name, std::string& chunk) {
    if (name == "." || name == "..") return;
    const int folder = ::dirfd(listing_.get());
    struct stat status{};
    if (folder < 0 || ::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
      if (errno == ENOENT) return;
      refuse_with_errno("cannot examine '" + name + "'");
    }
    const auto stamp = stamper_.stamp_of(status);
    if (stamp == 0 && S_ISREG(status.st_mode) && std::exchange(may_wait_, false)) {
      await_file_clock();
      stamper_ = Stamper(/*heeds_mappings=*/true);
      return describe(name, chunk);
    }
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
  Stamper stamper_;
  std::vector<std::string> folders_;
  std::vector<std::uint64_t> fingerprints_;
  /// With fingerprints: for each folder, what needs no scan.
  std::vector<std::optional<FolderSummary>> known_;
  /// The other folders, and what the last scan has found in the next few of them.
  std::vector<std::string> unknown_;
  std::size_t scanned_so_far_ = 0;
  std::deque<std::optional<FolderSummary>> scanned_;
  /// In a folder whose files are unchanged.
  std::optional<std::vector<std::string>> only_names_;
  /// Artifacts are listed the moment they are written, and a tick's wait saves copying them twice.
  bool may_wait_;
  bool is_dated_;
  std::uint32_t opened_ = 0;
  FolderListing listing_{nullptr, ::closedir};
};

}  // namespace

std::unique_ptr<Stream> start_list(const Workspace& workspace, wire::List request, ListExtras extras) {
  return std::make_unique<Lister>(workspace, std::move(request), std::move(extras));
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

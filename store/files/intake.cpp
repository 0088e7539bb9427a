#include "store/files/intake.hpp"

#include <algorithm>

#include <fcntl.h>

#include "core/base/digest.hpp"
#include "guest/shared/codec.hpp"
#include "store/files/packs.hpp"

namespace sandbox::store {
namespace {

/// So few are quick to store and to read one by one, and a few edits then make no pack.
constexpr int kFewFiles = 64;

struct StampedContent {
  std::int64_t stamp = 0;
  Stored content;

  static auto fields(auto& self) { return std::tie(self.stamp, self.content.digest, self.content.size); }
};

/// Sorted by stamp.
std::vector<StampedContent> read_stamps(const std::string& path) try {
  std::string bytes;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || !read_all(file.get(), [&](std::string_view more) { bytes += more; })) return {};
  auto stamps = wire::decode<std::vector<StampedContent>>(bytes);
  std::erase_if(stamps, [](const StampedContent& it) { return it.content.digest.size() != 64; });
  return stamps;
} catch (const wire::Malformed&) {
  return {};
}

class ProjectIntake : public Intake {
 public:
  ProjectIntake(StateDirectory& state, const std::string& project_path)
      : state_(state), stamps_path_(state.stamps_path() + "/" + sha256_of(project_path).substr(0, 32)) {}

  Stored put(const ByteSource& source, std::int64_t stamp) override {
    Draft draft(state_.draft_prefix());
    auto stored = draft.fill(source);
    if (stored.digest.empty()) return stored;
    if (!has_whole(stored)) {
      const auto bytes = draft.bytes_in_memory();
      bytes && ++new_small_contents_ > kFewFiles ? pack_.add(stored.digest, *bytes)
                                                 : state_.keep(draft, stored);
    }
    if (stamp == 0) return stored;
    has_news_ |= find_earlier(stamp) == nullptr;
    stamps_.push_back({stamp, stored});
    return stored;
  }

  std::optional<Stored> recall(std::int64_t stamp) override {
    const auto* earlier = stamp != 0 ? find_earlier(stamp) : nullptr;
    if (earlier == nullptr || !has_whole(earlier->content)) return std::nullopt;
    return stamps_.emplace_back(*earlier).content;
  }

  void finish() override {
    std::move(pack_).publish(state_.packs_path());
    if (!has_news_ || std::ssize(stamps_) <= kFewFiles) return;
    std::ranges::sort(stamps_, {}, &StampedContent::stamp);
    Draft draft(state_.draft_prefix());
    draft.add(wire::encode(stamps_));
    // Some file systems flush a file that replaces another.
    ::unlink(stamps_path_.c_str());
    draft.publish(stamps_path_);
  }

 private:
  bool has_whole(const Stored& content) {
    return packs_.has_whole(content) || pack_.has(content.digest) || state_.has_whole(content);
  }

  const StampedContent* find_earlier(std::int64_t stamp) const {
    const auto found = std::ranges::lower_bound(earlier_, stamp, {}, &StampedContent::stamp);
    return found != earlier_.end() && found->stamp == stamp ? &*found : nullptr;
  }

  StateDirectory& state_;
  std::string stamps_path_;
  std::vector<StampedContent> earlier_ = read_stamps(stamps_path_);
  std::vector<StampedContent> stamps_;
  bool has_news_ = false;
  Packs packs_{state_.packs_path()};
  PackWriter pack_{state_.draft_prefix()};
  int new_small_contents_ = 0;
};

}  // namespace

std::unique_ptr<Intake> make_intake(StateDirectory& state, const std::string& project_path) {
  return std::make_unique<ProjectIntake>(state, project_path);
}

bool has_useful_stamps(const std::string& path,
                       const std::function<bool(const std::string& digest)>& is_unused) {
  return std::ranges::any_of(read_stamps(path),
                             [&](const StampedContent& it) { return !is_unused(it.content.digest); });
}

}  // namespace sandbox::store

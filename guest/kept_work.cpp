#include "guest/kept_work.hpp"

#include <map>

#include <fcntl.h>
#include <sys/stat.h>

#include "guest/file_readers.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

struct KeptListing {
  wire::KeptWork about;
  std::map<std::string, KeptFolder> folders;
  /// By path.
  std::map<std::string, std::string> copy_names;
};

KeptListing load_kept_listing() {
  std::string bytes;
  const Descriptor file(::open(kept_path(kKeptListing).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file || !read_all(file.get(), [&](std::string_view part) { bytes += part; })) {
    refuse_with_errno("no copy was kept");
  }
  wire::Reader reader(bytes);
  KeptListing listing{.about = reader.read<wire::KeptWork>()};
  // Counted, so that a listing that a power cut has shortened is not taken for deletions.
  for (auto& folder : reader.read<std::vector<KeptFolder>>()) {
    for (wire::Reader entries(folder.entries); !entries.done();) {
      const auto entry = entries.read<wire::Listed>();
      if (!is_worth_keeping(entry, listing.about.since_ns)) continue;
      listing.copy_names[folder.path.empty() ? entry.name : folder.path + "/" + entry.name] =
          kept_name(entry);
    }
    const auto path = folder.path;
    listing.folders.emplace(path, std::move(folder));
  }
  return listing;
}

/// The folder is read-only where it is served, so one reading holds.
const KeptListing& kept_listing() {
  static const auto listing = load_kept_listing();
  return listing;
}

class Answer : public Stream {
 public:
  explicit Answer(std::string result) : result_(std::move(result)) {}
  std::optional<Output> produce() override { return Output{wire::FrameType::end, result_}; }

 private:
  std::string result_;
};

class KeptLister : public Stream {
 public:
  explicit KeptLister(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  std::optional<Output> produce() override {
    std::string chunk;
    while (chunk.size() < wire::kChunkBytes && (!entries_.done() || open_next_folder())) {
      auto entry = entries_.read<wire::Listed>();
      entry.folder = opened_ - 1;
      wire::append(chunk, entry);
    }
    if (!chunk.empty()) return Output{wire::FrameType::data, std::move(chunk)};
    return Output{wire::FrameType::end, wire::encode(kept_listing().about.top_changed_ns)};
  }

 private:
  bool open_next_folder() {
    const auto& known = kept_listing().folders;
    while (entries_.done() && opened_ < folders_.size()) {
      const auto found = known.find(folders_[opened_++]);
      if (found == known.end()) continue;
      if (!found->second.is_readable) throw Refusal("cannot list '" + found->first + "'");
      entries_ = wire::Reader(found->second.entries);
    }
    return !entries_.done();
  }

  std::vector<std::string> folders_;
  std::uint32_t opened_ = 0;
  wire::Reader entries_{""};
};

}  // namespace

std::string kept_path(const std::string& name) { return std::string(wire::kKeptFolder) + "/" + name; }

bool is_worth_keeping(const wire::Listed& file, std::int64_t since_ns) {
  return S_ISREG(file.mode) && (file.changed_ns >= since_ns || file.name == "CACHEDIR.TAG");
}

std::string kept_name(const wire::Listed& file) {
  return file.stamp == 0 ? "" : std::to_string(static_cast<std::uint64_t>(file.stamp));
}

std::unique_ptr<Stream> answer_with(std::string result) {
  return std::make_unique<Answer>(std::move(result));
}

std::unique_ptr<Stream> describe_kept_work() { return answer_with(wire::encode(kept_listing().about)); }

std::unique_ptr<Stream> start_kept_list(const wire::List& request) {
  return std::make_unique<KeptLister>(request.folders);
}

std::unique_ptr<Stream> start_kept_read(const wire::Read& request) {
  const auto& names = kept_listing().copy_names;
  const auto found = names.find(request.path);
  if (found == names.end() || found->second.empty()) {
    throw Refusal("it was not copied", wire::Failure::Kind::missing);
  }
  const auto path = kept_path(kKeptFiles) + "/" + found->second;
  Descriptor file(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file) throw Refusal("it was not copied", wire::Failure::Kind::missing);
  return stream_file(std::move(file));
}

}  // namespace sandbox::guest

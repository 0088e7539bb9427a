#include "guest/kept_work.hpp"

#include <map>

#include <fcntl.h>
#include <sys/stat.h>

#include "guest/file_streams.hpp"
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
      listing.copy_names[folder.path_of(entry)] = kept_name(entry);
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

}  // namespace

std::string kept_path(const std::string& name) { return std::string(wire::kKeptFolder) + "/" + name; }

bool is_worth_keeping(const wire::Listed& file, std::int64_t since_ns) {
  return S_ISREG(file.mode) && (file.changed_ns >= since_ns || file.name == "CACHEDIR.TAG");
}

std::string kept_name(const wire::Listed& file) {
  return file.stamp == 0 ? "" : std::to_string(static_cast<std::uint64_t>(file.stamp));
}

std::unique_ptr<Stream> describe_kept_work() { return answer_with(wire::encode(kept_listing().about)); }

std::unique_ptr<Stream> start_kept_list(const wire::List& request) {
  return stream_from([folders = request.folders, opened = 0U, entries = wire::Reader("")]() mutable {
    const auto& known = kept_listing().folders;
    std::string chunk;
    while (chunk.size() < wire::kChunkBytes && (!entries.done() || opened < folders.size())) {
      if (!entries.done()) {
        auto entry = entries.read<wire::Listed>();
        entry.folder = opened - 1;
        wire::append(chunk, entry);
      } else if (const auto found = known.find(folders[opened++]); found != known.end()) {
        if (!found->second.is_readable) throw Refusal("cannot list '" + found->first + "'");
        entries = wire::Reader(found->second.entries);
      }
    }
    return chunk_or_end(std::move(chunk), wire::encode(kept_listing().about.top_changed_ns));
  });
}

std::unique_ptr<Stream> start_kept_read(const wire::Read& request) {
  const auto& names = kept_listing().copy_names;
  const auto found = names.find(request.path);
  Descriptor file;
  if (found != names.end() && !found->second.empty()) {
    const auto path = kept_path(kKeptFiles) + "/" + found->second;
    file = Descriptor(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  }
  if (!file) throw Refusal("it was not copied", wire::Failure::Kind::missing);
  return stream_file(std::move(file));
}

}  // namespace sandbox::guest

#include "net/channel/listing.hpp"

#include "core/base/paths.hpp"
#include "net/channel/exchange.hpp"

namespace sandbox::net {
namespace {

/// The one place where a sandbox's names become paths, so the one place that must keep them in the tree.
FileInfo checked_entry(wire::Listed entry, std::span<const std::string> folders) {
  constexpr std::size_t kMaxName = 255;
  constexpr std::size_t kMaxTarget = 4096;
  const auto& name = entry.name;
  if (entry.folder >= folders.size() || name.empty() || name.size() > kMaxName || name == "." ||
      name == ".." || name.find_first_of(std::string_view("/\0", 2)) != std::string::npos || entry.size < 0 ||
      entry.link_target.size() > kMaxTarget || entry.link_target.find('\0') != std::string::npos) {
    throw wire::Malformed("it named a file that cannot exist");
  }
  return {.path = join_path(folders[entry.folder], name),
          .kind = kind_of_mode(entry.mode),
          .permissions = entry.mode & 0777U,
          .size = entry.size,
          .link_target = std::move(entry.link_target),
          .changed_ns = entry.changed_ns,
          .stamp = entry.stamp};
}

/// The folders from `first` on that `request` has.
std::int64_t list_batch(const std::shared_ptr<Channel>& channel, const ListingWish& wish,
                        const wire::List& request, std::size_t first) try {
  const auto folders = wish.folders.subspan(first, request.folders.size());
  const auto fingerprints =
      wish.fingerprints.empty() ? wish.fingerprints : wish.fingerprints.subspan(first, folders.size());
  Exchange exchange(channel, wire::encode(wire::Operation::list, request, true, fingerprints));
  std::size_t next_unchanged = 0;
  while (const auto chunk = exchange.download()) {
    for (wire::Reader reader(*chunk); !reader.done();) {
      auto entry = reader.read<wire::Listed>();
      if (entry.mode == wire::Listed::kUnchanged && entry.folder >= next_unchanged &&
          entry.folder < fingerprints.size()) {
        next_unchanged = entry.folder + 1;
        wish.unchanged(first + entry.folder);
        continue;
      }
      const bool is_dated = (entry.mode & wire::Listed::kDated) != 0;
      auto file = checked_entry(std::move(entry), folders);
      if (is_dated) file.modified_ns = reader.read<std::int64_t>();
      wish.found(std::move(file));
    }
  }
  return wire::decode<std::int64_t>(exchange.expect_success("list its files"));
} catch (const wire::Malformed& error) {
  throw refused("list its files", error.what());
}

}  // namespace

std::int64_t list_folders(const std::shared_ptr<Channel>& channel, const ListingWish& wish) {
  std::int64_t top_changed_ns = 0;
  for (std::size_t next = 0; next < wish.folders.size();) {
    const auto first = next;
    wire::List request{.tree = wish.tree};
    for (std::size_t bytes = 0; next < wish.folders.size() && bytes < wire::kMaxPayloadBytes / 2; ++next) {
      bytes += request.folders.emplace_back(join_path(wish.top, wish.folders[next])).size() +
               sizeof(std::uint32_t) + sizeof(std::uint64_t);
    }
    top_changed_ns = list_batch(channel, wish, request, first);
  }
  return top_changed_ns;
}

}  // namespace sandbox::net

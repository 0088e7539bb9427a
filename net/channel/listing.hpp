#pragma once

#include <span>

#include "core/model/files.hpp"
#include "guest/shared/messages.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::net {

/// As `FileTree::list_changes` takes it.
struct ListingWish {
  wire::Tree tree;
  /// The folder of that tree to which paths are relative.
  std::string_view top;
  std::span<const std::string> folders;
  std::span<const std::uint64_t> fingerprints;
  std::function<void(FileInfo)> found;
  std::function<void(std::size_t)> unchanged;
};

/// Blocks. Returns the `changed_ns` of the tree's own top.
std::int64_t list_folders(const std::shared_ptr<Channel>& channel, const ListingWish& wish);

}  // namespace sandbox::net

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "guest/shared/descriptor.hpp"

// A folder of artifacts, whose names a sandbox chose.
namespace sandbox::protocol::http {

struct Listing {
  struct Entry {
    std::string name;
    bool is_folder = false;
    std::int64_t size = 0;
    /// From the server's root, so it holds whether or not the listing's own ended in a slash.
    std::string url;
  };

  /// Not escaped. It ends in a slash.
  std::string path;
  /// Empty at the top.
  std::string parent_url;
  /// Folders first, then by name.
  std::vector<Entry> entries;
};

/// Leaves out all but regular files and folders. Throws STORAGE_ERROR.
std::vector<Listing::Entry> read_entries(Descriptor folder, const std::string& path);

std::string listing_html(const Listing& listing);

/// Valid UTF-8, without the characters that hide or reorder their neighbours.
std::string visible_name(std::string_view name);

}  // namespace sandbox::protocol::http

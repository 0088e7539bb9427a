#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "core/base/error.hpp"
#include "guest/shared/descriptor.hpp"

// Work on folders that a sandbox writes to, and may be writing to now. No link in them is ever followed.
namespace sandbox::host {

/// STORAGE_ERROR, with the cause by errno.
Error storage_error(const std::string& action, const std::string& path);

/// Whose files they are. The user's own are never changed, and those that cannot be read are left out.
enum class Owner { sandbox, user };

/// `to` must not exist. `left_out` has paths from `from`. Gives the bytes that it copied.
std::int64_t copy_tree(const std::string& from, const std::string& to, Owner owner,
                       const std::set<std::string>& left_out, std::int64_t most_bytes);

/// The same with hard links, for a tree of the server's that nothing ever writes to.
void link_tree(const std::string& from, const std::string& to);

void remove_tree(const std::string& path);

/// The room that it takes on the disk.
std::int64_t measure_tree(const std::string& path);

/// Makes things in a folder, in place of whatever is in their way. Paths are absolute, and start there.
class TreeMaker {
 public:
  explicit TreeMaker(const std::string& top);

  Descriptor folder(std::string_view path) const;
  /// An existing one stays as it is.
  void file(const std::string& path, std::string_view content = {}) const;
  void replace_file(const std::string& path, std::string_view content) const;
  void link(const std::string& path, const std::string& target) const;
  /// For an overlay's layer: the path is not there, whatever the layers below have.
  void whiteout(const std::string& path) const;

  bool has_folder(const std::string& path) const;

 private:
  Descriptor top_;
};

}  // namespace sandbox::host

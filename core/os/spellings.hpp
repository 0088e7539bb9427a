#pragma once

#include <map>
#include <set>
#include <string>

namespace sandbox::os {

/// Many disks find a file under other spellings too: in other letter case, or with an accent encoded another
/// way. This tells the one that a tree on the host really has. It lists each folder once.
class Spellings {
 public:
  explicit Spellings(std::string root) : root_(std::move(root)) {}

  /// For a path that the disk finds: whether one of its names is spelt otherwise there.
  bool differs(std::string_view path);

 private:
  std::string root_;
  std::map<std::string, std::set<std::string, std::less<>>> names_by_folder_;
};

}  // namespace sandbox::os

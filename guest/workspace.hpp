#pragma once

#include <string>

#include "guest/account.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {

/// The only way from a path to a file. Links are resolved as text and then never followed again, so one
/// that a command swaps in between cannot lead outside.
class Workspace {
 public:
  /// Makes the folder, and gives it to `owner`.
  Workspace(const std::string& path, Account owner);

  /// The whole sandbox, for reading.
  Workspace() = default;

  const Account& owner() const { return owner_; }
  std::string absolute(const std::string& path) const { return path.empty() ? root_ : root_ + "/" + path; }

  /// `path` with its links resolved. It need not exist, but must stay inside.
  std::string resolve(const std::string& path) const;

  enum class IfMissing { fail, make };
  /// Follows no link. Returns an invalid descriptor, with errno set, if there is no such folder.
  Descriptor open_folder(const std::string& path, IfMissing if_missing = IfMissing::fail) const;

  /// Makes `name` in `folder`, or the open file itself, the owner's.
  void hand_over(int folder, const std::string& name = "") const;

 private:
  std::string root_;
  Account owner_;
};

/// The folder and the name.
std::pair<std::string, std::string> split_path(const std::string& path);

/// Empty if `name` is no link.
std::string link_target(int folder, const std::string& name);

}  // namespace sandbox::guest

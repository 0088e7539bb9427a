#pragma once

#include <map>

#include <sys/stat.h>

#include "guest/workspace.hpp"

namespace sandbox::guest {

/// A copy of a sandbox has all its files changed at one moment, and modified in whole seconds. That would
/// hide whether a build came before an edit or after it, so the times are saved where the copy finds them.
class TrueTimes {
 public:
  explicit TrueTimes(const Workspace& workspace);

  /// Those of the workspace's files, but for installed packages.
  void save();
  /// Changes nothing of a file that has been touched since the copy was made.
  void restore(const std::string& path, struct stat& file) const;

 private:
  struct Times {
    std::string path;
    std::int64_t size = 0;
    std::int64_t modified_ns = 0;
    std::int64_t changed_ns = 0;
    /// What this sandbox's file system has in place of `changed_ns`.
    std::int64_t seen_ns = 0;

    static auto fields(auto& self) {
      return std::tie(self.path, self.size, self.modified_ns, self.changed_ns, self.seen_ns);
    }
  };

  void match_with_copies();
  void write() const;

  const Workspace& workspace_;
  std::map<std::string, Times> files_;
};

}  // namespace sandbox::guest

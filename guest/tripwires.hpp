#pragma once

#include <map>
#include <vector>

#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Tells which of some files are opened between two moments.
class Tripwires {
 public:
  /// Gives the last call's files that have been opened since and not rewritten, and watches `paths` instead.
  /// One that could not be watched counts as opened.
  std::vector<std::string> replace(const Workspace& workspace, const std::vector<std::string>& paths);

 private:
  struct Wire {
    int watch = -1;
    std::int64_t modified_ns = 0;
  };

  Descriptor events_;
  std::map<std::string, Wire> wires_;
};

}  // namespace sandbox::guest

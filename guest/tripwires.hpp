#pragma once

#include <list>
#include <map>
#include <vector>

#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Tells which of some files are read while a job runs.
class Tripwires {
 public:
  void set(const Workspace& workspace, const std::string& job_id, const std::vector<std::string>& paths);
  /// Gives the files that have been read as they were then. One that was rewritten and read again is left
  /// out, since a build may compare its old output before it replaces it. One that could not be watched
  /// counts as read.
  std::vector<std::string> take(const Workspace& workspace, const std::string& job_id);

 private:
  struct Wire {
    int watch = -1;
    int folder_watch = -1;
    std::int64_t modified_ns = 0;
  };

  struct OfJob {
    std::string job_id;
    /// The first thing that happens to each file.
    Descriptor events;
    /// All that happens in their folders. This queue can overflow, so it is apart.
    Descriptor folder_events;
    std::map<std::string, Wire> wires;
  };

  std::list<OfJob> jobs_;
};

}  // namespace sandbox::guest

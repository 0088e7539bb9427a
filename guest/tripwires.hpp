#pragma once

#include <list>
#include <map>
#include <vector>

#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Tells which of some files are opened while a job runs.
class Tripwires {
 public:
  void set(const Workspace& workspace, const std::string& job_id, const std::vector<std::string>& paths);
  /// Gives the files that have been opened since, and not rewritten. One that could not be watched counts as
  /// opened.
  std::vector<std::string> take(const Workspace& workspace, const std::string& job_id);

 private:
  struct Wire {
    int watch = -1;
    std::int64_t modified_ns = 0;
  };

  struct OfJob {
    std::string job_id;
    Descriptor events;
    std::map<std::string, Wire> wires;
  };

  std::list<OfJob> jobs_;
};

}  // namespace sandbox::guest

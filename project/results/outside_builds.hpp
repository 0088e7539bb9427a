#pragma once

#include "project/results/leftovers.hpp"

// Tests may use a program or a copy that was installed elsewhere in the sandbox, where nothing is watched.
namespace sandbox::project {

struct OutsideBuilds {
  /// They hold an edited source, and nothing newer does.
  std::vector<std::string> old;
  /// Edited sources that need a compiler and have had none, in a run that opened no edit.
  std::vector<std::string> uncompiled;
};

/// After a test run in which `opened` were. It searches only if the run used no build of an edit in the
/// workspace.
OutsideBuilds find_outside_builds(const std::string& job_id, const Leftovers& leftovers,
                                  const std::set<std::string>& opened, const std::string& workspace,
                                  Guest& guest);

}  // namespace sandbox::project

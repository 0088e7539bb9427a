#pragma once

#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/model/experiment.hpp"

namespace sandbox::app::cli {

/// The PATH arguments as an agent would give them, checked. They are not tidied: the actors do that, and
/// twice would turn `./workspace` into the workspace itself.
inline std::vector<std::string> as_in_sandbox(std::vector<std::string> typed, const Experiment& experiment) {
  read_choice("PATH", typed, "");
  const auto& project = experiment.project_path;
  for (auto& path : typed) {
    if (project && is_within(path, *project)) path = "./" + path.substr(project->size());
  }
  return typed;
}

}  // namespace sandbox::app::cli

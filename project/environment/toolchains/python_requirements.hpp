#pragma once

#include <deque>

#include "project/environment/toolchains/python_project.hpp"

namespace sandbox::environment::python {

/// Sorts what a project requires into what pip can install from the manifests alone, and the project's own
/// packages, which wait for the source.
class Requirements {
 public:
  struct Local {
    Project project;
    Strings extras;
    /// Something requires it, where a workspace may only list it.
    bool is_wanted = false;
  };

  /// The plan gets every file that is read.
  explicit Requirements(const Plan& plan) : plan_(plan) {}

  /// Has requirements of this project's name lead to it, and not to a registry.
  Local& know(const Folder& folder);
  void add_project(const Folder& folder, const Strings& extras);
  /// Lines as in a requirements file of `folder`.
  void add_lines(const Folder& folder, const Strings& lines);

  const std::deque<Local>& locals() const { return locals_; }
  /// For `pip install`, in the plan's folder: requirements files, and the other arguments.
  const Strings& files() const { return files_; }
  const Strings& arguments() const { return arguments_; }

 private:
  /// Whether the line names one of the project's own packages, which is then added.
  bool add_if_local(const std::string& line);
  void keep_file(const std::string& path);

  const Plan& plan_;
  std::deque<Local> locals_;
  Strings files_;
  Strings arguments_;
  Strings kept_;
};

}  // namespace sandbox::environment::python

#pragma once

#include "project/environment/project_files.hpp"

namespace sandbox::environment {

/// The files that a Dockerfile can copy.
class BuildContext {
 public:
  BuildContext(const ProjectFiles& files, std::string folder, const std::string& dockerfile);

  /// A file or a folder that a COPY names.
  struct Match {
    /// From the context's top.
    std::string name;
    /// It, or those under it, from the project's top.
    Strings files;
    bool is_folder = false;
  };

  /// From the project's top.
  const std::string& folder() const { return folder_; }
  /// `excluded` is in the form of .dockerignore.
  std::vector<Match> find(const std::string& glob, const Strings& excluded) const;

 private:
  const ProjectFiles& files_;
  std::string folder_;
  Strings ignore_rules_;
};

}  // namespace sandbox::environment

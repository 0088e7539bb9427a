#pragma once

#include "project/environment/recipe.hpp"

namespace sandbox::environment {

/// A recipe that is being written, with the state in which its next step runs. Folders of the sandbox are
/// values (see values.hpp), and those of the project are paths from its top.
class Draft {
 public:
  Draft(const ProjectFiles& project_files, std::string workspace_path, EnvironmentSource source);

  const ProjectFiles& files;
  const std::string workspace;
  Recipe recipe;

  Stage stage = Stage::system;
  /// Empty for the image's own, and after `settle_user` for the sandbox's.
  std::string user;
  std::string workdir = "/";
  /// Nothing for the recipe's.
  std::optional<Strings> variables;
  /// So the image may lack the user that is asked for.
  bool may_make_users = false;

  /// Adds a command of the project's. `argv` runs it, or with none it runs as a set-up command does.
  Step& run(const std::string& command, const Strings& argv);
  /// Adds a script of ours, which runs as root and can call what scripts/files.sh defines.
  Step& arrange(const std::string& title, const std::string& script);
  /// Says it once.
  void warn(const std::string& sentence);

  /// Has the file in the workspace for the next step.
  void bring(const std::string& path);
  /// Starts the source stage, with `folder` standing for one of the project's.
  void link(const std::string& folder, const std::string& project_folder);
  /// Where `path` leads, through those links.
  std::string resolve(const std::string& path) const;
  std::string in_workspace(const std::string& path) const;

  /// Ends the image's part. Later steps have the source, and run as the sandbox's commands will.
  void settle_user(const std::string& wanted);
  Recipe finish();

 private:
  Step& add(const std::string& command, const std::string& script);
  Step handing_over(const std::string& owner, Stage when) const;

  /// By folder, where it leads.
  std::map<std::string, std::string> links_;
  /// The same for folders that cannot be replaced. What lies under them stays where it is.
  std::map<std::string, std::string> stand_ins_;
  bool runs_on_source_ = false;
};

}  // namespace sandbox::environment

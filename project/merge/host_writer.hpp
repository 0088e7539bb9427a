#pragma once

#include "core/model/merge.hpp"
#include "project/files/project_folder.hpp"

namespace sandbox::project {

/// The only code that writes to a project.
///
/// All new files are first written under hidden names. Then only renames follow: each old file moves to a
/// hidden name, and the new one to its place. So a full disk shows before anything has changed, no rename
/// replaces anything, and the hidden names tell how far a dead process got. What takes back or clears up
/// may be cut short and repeated, by any process that has the same `id` and `steps`.
class HostWriter {
 public:
  HostWriter(ProjectFolder& project, const Contents& contents, const std::string& id,
             const std::vector<Step>& steps);

  /// These two stop at a path that is no longer as its step expects. After that, or a throw, take them back.
  std::optional<Conflict> stage();
  std::optional<Conflict> switch_over();

  /// Before `switch_back` of an abandoned write, whose hidden files someone may have taken for litter.
  void replace_lost_files();
  /// This and `clear_up` return warnings of files that someone edited meanwhile.
  std::vector<std::string> switch_back();
  void unstage();
  /// Removes the old files, after which there is no rolling back.
  std::vector<std::string> clear_up();

 private:
  /// A step, and the other names that its files take.
  struct NamedStep : Step {
    std::string fresh;
    std::string old;
    /// The old file from the store, until it is whole.
    std::string replacement;
    /// Not hidden: for a version that cannot go back to the step's path.
    std::string kept;
  };

  bool stage_file(const Step& step, const FileVersion& version, const std::string& path);
  bool take(const NamedStep& step);
  void take_back(const NamedStep& step);

  bool move(const std::string& from, const std::string& to);
  void finish_moves();
  bool hide_if_unedited(const NamedStep& step, const std::string& hidden, const FileVersion& version);
  void keep_beside(const NamedStep& step, const std::string& hidden);
  bool make_folder(const std::string& path, std::uint32_t permissions);
  void remove(const std::string& path, int flags = 0);
  void flush();

  ProjectFolder& project_;
  const Contents& contents_;
  std::vector<NamedStep> steps_;
  std::vector<std::string> warnings_;
};

}  // namespace sandbox::project

#pragma once

#include <set>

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
  HostWriter(ProjectFolder& project, const Contents& contents, std::string id,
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
  struct HiddenNames {
    std::string fresh;
    std::string old;
    /// The old file from the store, until it is whole.
    std::string replacement;
  };

  HiddenNames hidden_names(std::size_t index) const;
  bool stage_file(const Step& step, const FileVersion& version, const std::string& path);
  std::string kept_name(const std::string& hidden, const std::string& path) const;
  bool take(const Step& step, const HiddenNames& hidden);
  void take_back(const Step& step, const HiddenNames& hidden);

  bool move(const std::string& from, const std::string& to);
  bool move_if_unedited(const std::string& from, const std::string& to, const FileVersion& version);
  void keep_beside(const std::string& hidden, const std::string& path);
  bool make_folder(const std::string& path, std::uint32_t permissions);
  void remove(const std::string& path, int flags = 0);
  void flush();

  ProjectFolder& project_;
  const Contents& contents_;
  std::string id_;
  const std::vector<Step>& steps_;
  /// The folders that a step makes or removes, which can hold no hidden names.
  std::set<std::string, std::less<>> passing_folders_;
  std::vector<std::string> warnings_;
};

}  // namespace sandbox::project

#pragma once

#include <memory>

#include "core/model/contents.hpp"
#include "project/environment/project_files.hpp"
#include "project/files/selection.hpp"

namespace sandbox::environment {

/// The files from which an environment is planned: the host's, or those that a replay starts with.
class ProjectTree {
 public:
  ProjectTree(std::string root, project::Selection selection);
  /// Without what came with an image or an environment.
  ProjectTree(const Baseline& baseline, const Contents& contents);

  /// It must not outlive this. A link reads as its target, if that is in the project.
  ProjectFiles files() const;
  /// Of these paths, and of those that their links lead through, as a baseline would have them. That of a
  /// missing file is empty.
  std::map<std::string, std::string> digests_of(const std::set<std::string>& paths) const;
  std::uint32_t permissions_of(const std::string& path) const;
  bool has(const std::string& path) const { return find(path) != nullptr; }

  const PathRules& rules() const { return selection_.rules; }
  /// Only for the host's files.
  const project::Selection& selection() const { return selection_; }

 private:
  /// Null if there is none.
  const FileInfo* find(const std::string& path) const;
  void index_files();
  /// Ends at a file, unless a link leads nowhere.
  Strings follow(const std::string& path) const;
  std::optional<std::string> read(const FileInfo& file) const;
  std::string digest_of(const FileInfo& file) const;

  std::string root_;
  project::Selection selection_;
  const Contents* contents_ = nullptr;
  /// Only in a stored tree.
  std::map<std::string, std::string> digests_;
  /// Places in the selection's files, in the order of their paths.
  std::vector<std::uint32_t> by_path_;
};

}  // namespace sandbox::environment

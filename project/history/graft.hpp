#pragma once

#include "core/model/merge.hpp"
#include "project/git/plumbing.hpp"
#include "project/history/saved_commits.hpp"

namespace sandbox::project {

/// Stops the making of a branch.
struct BranchRefusal : std::exception {
  explicit BranchRefusal(Conflict cause) : conflict(std::move(cause)) {}
  Conflict conflict;
};

/// Gives a sandbox's commits back what was withheld from it: each becomes one that changes the same files in
/// the host's whole tree. Where nothing was withheld, a commit stays as it is.
class Graft {
 public:
  /// The scratch must have the host's objects.
  Graft(const SavedRepository& saved, std::string project_prefix);

  /// Its parents must have been added, unless they are the host's. Gives its id on the host.
  std::string add(const GitCommit& commit);
  /// The host's tree for a view that stands in place of the commit `base`, which may be empty.
  std::string tree_for(const std::string& view, const std::string& base) const;
  /// A commit of the host's that changes withheld files, and of which the sandbox has made a new version.
  /// `start` is the one that the sandbox began on.
  std::optional<std::string> find_rewritten(const std::string& start) const;
  std::string on_host(const std::string& commit) const;
  /// It shows the host's trees.
  const Git& git() const { return real_; }

 private:
  std::string choose_base(const GitCommit& commit) const;
  std::string anchor_of(const std::string& commit) const;

  const SavedRepository& saved_;
  Git real_;
  std::string prefix_;
  std::string empty_tree_;
  bool has_views_;
  std::map<std::string, std::string> ids_;
  /// By commit, the host's commit whose withheld files it has.
  std::map<std::string, std::string> anchors_;
};

}  // namespace sandbox::project

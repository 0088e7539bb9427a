#pragma once

#include "core/backend/guest.hpp"
#include "project/history/layout.hpp"

// *Saved commits* are a pack of the objects that a sandbox has made, a file `refs` with what leads to them
// (`HEAD`, branches, tags and stashes), and what `tracked_files.hpp` adds.
namespace sandbox::project {

/// Empty if the sandbox has not the server's repository. Git gives each object its id anew, so none can pose
/// as another. Throws if what `HEAD` reaches is damaged, and leaves out any other ref that is.
StoredFiles save_commits(const Baseline& baseline, const ChangeSet& changes, const StoredFiles& earlier,
                         FileTree& workspace, const Depot& depot);

/// A sandbox's repository as it was saved.
class SavedRepository {
 public:
  SavedRepository(const StoredFiles& history, const StoredFiles& commits, const Depot& depot);

  const Scratch& scratch() const { return scratch_; }
  /// It shows views, as the sandbox's git does.
  const Git& git() const { return scratch_.git(); }
  bool has_views() const { return has_views_; }
  /// Empty before the first commit.
  const std::string& head() const { return head_; }
  /// Lines for `rev-list`, which leave out all that came from the host.
  const std::string& without_hosts() const { return without_hosts_; }
  /// A command such as `rebase` that had stopped half-way, or empty.
  const std::string& unfinished() const { return unfinished_; }
  /// The branches, tags and stashes that have commits of the sandbox's which `HEAD` does not reach.
  Refs unreached() const;

 private:
  Scratch scratch_;
  Refs refs_;
  std::string head_;
  std::string without_hosts_;
  std::string unfinished_;
  bool has_views_ = false;
};

/// Sentences that name what `HEAD` does not reach, and what was too damaged to save.
Strings warn_of_unreached(const std::string& experiment_id, const StoredFiles& history,
                          const StoredFiles& commits, const Depot& depot);

}  // namespace sandbox::project

#pragma once

#include "core/backend/guest.hpp"
#include "project/history/layout.hpp"

// *Saved commits* are a pack of the objects that a sandbox has made, and a file `refs` with what leads to
// them: `HEAD`, branches, tags and stashes.
namespace sandbox::project {

/// Gives `earlier` if nothing has moved since. Empty if the sandbox has not the server's repository. Git
/// gives each object its id anew, so none can pose as another.
StoredFiles save_commits(const StoredFiles& history, const StoredFiles& earlier, FileTree& workspace,
                         const Depot& depot);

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
  /// The branches, tags and stashes that have commits of the sandbox's which `HEAD` does not reach.
  Refs unreached() const;

 private:
  Scratch scratch_;
  Refs refs_;
  std::string head_;
  std::string without_hosts_;
  bool has_views_ = false;
};

/// A sentence that names what `HEAD` does not reach, if there is any.
std::optional<std::string> warn_of_unreached(const std::string& experiment_id, const StoredFiles& history,
                                             const StoredFiles& commits, const Depot& depot);

}  // namespace sandbox::project

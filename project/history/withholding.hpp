#pragma once

#include <unordered_map>

#include "project/files/selection.hpp"
#include "project/git/plumbing.hpp"
#include "project/history/host_repository.hpp"

namespace sandbox::project {

/// What the choice of a project's files means for its history.
struct HistoryWish {
  std::string root;
  PathRules rules;
  /// The files that go in though they are named like secrets.
  std::set<std::string> excused;
  /// Those that git stores through a filter, with its name.
  std::map<std::string, std::string> filtered;
};

HistoryWish history_wish(const std::string& root, const Selection& selection);
HistoryWish history_wish(const std::string& root, const Baseline& baseline);

/// Keeps out of each commit what is kept out of the workspace. Paths are from the project's top.
class Withholding {
 public:
  Withholding(const HistoryWish& wish, const Settings& settings);

  /// By the request or the operator.
  bool is_excluded(const std::string& path) const;
  /// Makes each change to a file that stays out a deletion, and takes the logins out of others. Gives whether
  /// it altered any.
  bool censor(std::vector<TreeChange>& changes, const Git& git);

  /// From now on, what a commit has under a secret's name, or moves to or from an excluded path, stays out
  /// under any name. Only what `index` has under a name that goes in is spared, since the workspace has that.
  void follow_contents(const std::vector<IndexEntry>& index, std::set<std::string> known);
  /// The ids of such contents so far, and of those that are spared.
  const std::set<std::string>& secret_contents() const { return secret_contents_; }
  std::set<std::string> shown_secrets();

 private:
  enum class Verdict { shown, withheld, depends_on_content };
  Verdict judge(const std::string& path);
  void note_moves(const std::vector<TreeChange>& changes);
  bool censor_copies(std::vector<TreeChange>& changes, const Git& git);

  const HistoryWish& wish_;
  PathFilter filter_;
  Strings protected_;
  std::unordered_map<std::string, Verdict> verdicts_;
  const std::vector<IndexEntry>* index_ = nullptr;
  std::set<std::string> secret_contents_;
};

}  // namespace sandbox::project

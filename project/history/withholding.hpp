#pragma once

#include <unordered_map>

#include "project/files/selection.hpp"
#include "project/git/plumbing.hpp"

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

 private:
  enum class Verdict { shown, withheld, depends_on_content };
  Verdict judge(const std::string& path);

  const HistoryWish& wish_;
  PathFilter filter_;
  Strings protected_;
  std::unordered_map<std::string, Verdict> verdicts_;
};

}  // namespace sandbox::project

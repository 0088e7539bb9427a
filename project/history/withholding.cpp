#include "project/history/withholding.hpp"

#include <algorithm>

#include "core/base/paths.hpp"
#include "core/policy/fixtures.hpp"
#include "core/policy/paths.hpp"
#include "core/policy/registry_logins.hpp"

namespace sandbox::project {

HistoryWish history_wish(const std::string& root, const Selection& selection) {
  return {root, selection.rules, selection.excused, selection.git_filters};
}

HistoryWish history_wish(const std::string& root, const Baseline& baseline) {
  HistoryWish wish{root, baseline.rules};
  for (const auto& [path, version, ignored, from_image] : baseline.entries) {
    if (from_image || version.kind == FileKind::other || version.kind == FileKind::folder) continue;
    if (has_secret_name(path)) wish.excused.insert(path);
    if (!version.git_filter.empty()) wish.filtered[path] = version.git_filter;
  }
  return wish;
}

Withholding::Withholding(const HistoryWish& wish, const Settings& settings)
    : wish_(wish), filter_(wish.rules), protected_(protected_folders(settings)) {
  std::erase_if(protected_, [&](const std::string& folder) { return !is_in_any(folder, {wish.root}); });
}

bool Withholding::is_excluded(const std::string& path) const {
  for (std::string_view step = path; !step.empty(); step = parent_of(step)) {
    if (filter_.excludes(std::string(step))) return true;
  }
  return is_in_any(join_path(wish_.root, path), protected_);
}

Withholding::Verdict Withholding::judge(const std::string& path) {
  const auto [known, is_new] = verdicts_.try_emplace(path, Verdict::shown);
  if (!is_new) return known->second;
  const bool is_secret = has_secret_name(path);
  if (is_excluded(path) || (is_secret && !wish_.excused.contains(path)))
    return known->second = Verdict::withheld;
  // A file of certificates may once have held a key too.
  const bool is_certificate = is_secret && is_pem_name(path) && !filter_.may_be_fixture(path);
  return known->second =
             is_certificate || may_hold_logins(path) ? Verdict::depends_on_content : Verdict::shown;
}

void Withholding::follow_contents(const std::vector<IndexEntry>& index, std::set<std::string> known) {
  index_ = &index;
  secret_contents_ = std::move(known);
}

std::set<std::string> Withholding::shown_secrets() {
  std::set<std::string> shown;
  if (index_ == nullptr || secret_contents_.empty()) return shown;
  for (const auto& entry : *index_) {
    if (secret_contents_.contains(entry.id) && judge(entry.path) == Verdict::shown) shown.insert(entry.id);
  }
  return shown;
}

/// A mere copy in an excluded folder, such as a build makes, must not cost the history its source.
void Withholding::note_moves(const std::vector<TreeChange>& changes) {
  std::map<std::pair<std::string_view, std::string_view>, bool> deleted;
  for (const auto& it : changes) {
    if (!it.after.exists()) deleted[{it.commit, it.before.id}] = judge(it.path) == Verdict::withheld;
  }
  for (const auto& it : changes) {
    const auto old = it.after.is_blob() ? deleted.find({it.commit, it.after.id}) : deleted.end();
    if (old != deleted.end() && old->second != (judge(it.path) == Verdict::withheld))
      secret_contents_.insert(it.after.id);
  }
}

bool Withholding::censor_copies(std::vector<TreeChange>& changes, const Git& git) {
  if (secret_contents_.empty()) return false;
  auto spared = shown_secrets();
  spared.insert(git.line({"hash-object", "--stdin"}));
  bool has_altered = false;
  for (auto& [commit, path, before, after] : changes) {
    if (!after.is_blob() || !secret_contents_.contains(after.id) || spared.contains(after.id) ||
        wish_.excused.contains(path))
      continue;
    after.mode = kAbsentMode;
    has_altered = true;
  }
  return has_altered;
}

bool Withholding::censor(std::vector<TreeChange>& changes, const Git& git) {
  note_moves(changes);
  std::set<std::string> to_read;
  for (const auto& change : changes) {
    if (change.after.is_blob() && judge(change.path) == Verdict::depends_on_content)
      to_read.insert(change.after.id);
  }
  const auto contents = read_objects(git, {to_read.begin(), to_read.end()});
  std::map<std::string, std::string> cleaned_ids;
  bool has_altered = false;
  for (auto& [commit, path, before, after] : changes) {
    const auto verdict = after.exists() ? judge(path) : Verdict::shown;
    if (verdict == Verdict::shown) continue;
    const auto original = after;
    const auto content = contents.find(after.id);
    if (verdict == Verdict::withheld || content == contents.end() ||
        (is_pem_name(path) && !holds_only_certificates(content->second))) {
      after.mode = kAbsentMode;
      has_altered = true;
    } else if (const auto cleaned = without_logins(path, content->second); cleaned != content->second) {
      auto& id = cleaned_ids[cleaned];
      if (id.empty()) id = git.line({"hash-object", "-w", "--no-filters", "--stdin"}, cleaned);
      after.id = id;
      has_altered = true;
    }
    const bool is_secret = verdict == Verdict::depends_on_content || has_secret_name(path);
    if (after != original && is_secret && !commit.empty()) secret_contents_.insert(original.id);
  }
  return censor_copies(changes, git) || has_altered;
}

}  // namespace sandbox::project

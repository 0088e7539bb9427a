#include "project/history/graft.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"

namespace sandbox::project {

Graft::Graft(const SavedRepository& saved, std::string project_prefix)
    : saved_(saved),
      real_(saved.git()
                .with("GIT_NO_REPLACE_OBJECTS", "1")
                .with("GIT_INDEX_FILE", saved.scratch().path("graft-index"))),
      prefix_(std::move(project_prefix)),
      empty_tree_(saved.scratch().empty_tree()),
      has_views_(saved.has_views() || !prefix_.empty()) {}

std::string Graft::on_host(const std::string& commit) const {
  return ids_.contains(commit) ? ids_.at(commit) : commit;
}

std::string Graft::anchor_of(const std::string& commit) const {
  return anchors_.contains(commit) ? anchors_.at(commit) : commit;
}

/// A merge takes the withheld files from the parent that has the newest.
std::string Graft::choose_base(const GitCommit& commit) const {
  for (const auto& parent : commit.parents) {
    const auto is_older = [&](const std::string& other) {
      return anchor_of(other).empty() || anchor_of(other) == anchor_of(parent) ||
             is_ancestor(real_, anchor_of(other), anchor_of(parent));
    };
    if (std::ranges::all_of(commit.parents, is_older)) return parent;
  }
  if (commit.parents.empty()) return "";
  throw BranchRefusal(
      {".", fmt::format("the commit {} merges branches of the host, whose withheld files the sandbox could "
                        "not merge; cherry-pick instead",
                        commit.id.substr(0, 7))});
}

std::string Graft::tree_for(const std::string& view, const std::string& base) const {
  if (!has_views_) return view;
  const auto whole = base.empty() ? empty_tree_ : on_host(base);
  auto wanted = diff_trees(saved_.git(), {base.empty() ? empty_tree_ : base, view});
  std::ranges::partition(wanted, [](const TreeChange& change) { return !change.after.exists(); });
  std::string lines;
  for (auto& change : wanted)
    lines += index_line(change.after, change.path = join_path(prefix_, change.path));
  real_.run({"read-tree", whole});
  real_.run({"update-index", "-z", "--index-info"}, std::move(lines));
  auto tree = real_.line({"write-tree", "--missing-ok"});

  std::map<std::string_view, const TreeChange*> by_path;
  for (const auto& change : wanted) by_path[change.path] = &change;
  for (const auto& change : diff_trees(real_, {whole, tree})) {
    if (const auto seen = by_path.extract(change.path); !seen || *seen.mapped() != change)
      throw BranchRefusal(
          {change.path, "it would replace what the host has there, which was withheld from the sandbox"});
  }
  if (!by_path.empty())
    throw BranchRefusal({std::string(by_path.begin()->first), "git cannot take this change of it"});
  return tree;
}

std::optional<std::string> Graft::find_rewritten(const std::string& start) const {
  // A new version keeps the author and the date. An amend may change its subject.
  const auto marks_of = [&](const std::string& range) {
    std::vector<Strings> marks;
    for (const auto& line : real_.lines({"log", "--format=%H%x00%an %ae %at%x00:%s", "--stdin"}, range))
      marks.push_back(pieces_of(line, '\0'));
    return marks;
  };
  const auto own = marks_of(saved_.head() + "\n" + saved_.without_hosts());
  auto tips = saved_.without_hosts();
  std::erase(tips, '^');
  for (const auto& hosts : marks_of(tips + "^" + saved_.head() + "\n")) {
    const auto is_version = [&](const Strings& it) {
      return it.at(1) == hosts.at(1) && (it.at(2) == hosts.at(2) || hosts[0] == start);
    };
    if (std::ranges::none_of(own, is_version)) continue;
    const auto whole = diff_trees(real_, {"--root", hosts[0]});
    auto seen = diff_trees(saved_.git(), {"--root", hosts[0]});
    for (auto& change : seen) change.path = join_path(prefix_, change.path);
    if (whole != seen) return hosts[0];
  }
  return std::nullopt;
}

std::string Graft::add(const GitCommit& commit) {
  if (!has_views_) return commit.id;
  // A signature would no longer fit.
  static const RE2 replaced(R"((?m)^(?:tree|parent|gpgsig\S*|mergetag) .*\n(?: .*\n)*)", RE2::Latin1);
  const auto base = choose_base(commit);
  anchors_[commit.id] = anchor_of(base);
  auto head = fmt::format("tree {}\n", tree_for(commit.tree, base));
  for (const auto& parent : commit.parents) head += fmt::format("parent {}\n", on_host(parent));
  const auto text = real_.run({"cat-file", "commit", commit.id});
  const auto end = std::min(text.find("\n\n"), text.size() - 1) + 1;
  auto fields = text.substr(0, end);
  RE2::GlobalReplace(&fields, replaced, "");
  return ids_[commit.id] =
             real_.line({"hash-object", "-w", "-t", "commit", "--stdin"}, head + fields + text.substr(end));
}

}  // namespace sandbox::project

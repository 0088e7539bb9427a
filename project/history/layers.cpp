#include "project/history/layers.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sandbox::project {
namespace {

std::string view_ref(const std::string& tree) { return std::string(kViewRefs) + tree; }

/// Each commit's, from its first parent.
std::vector<TreeChange> changes_of(const std::vector<GitCommit>& commits, const std::string& prefix,
                                   const Git& git) {
  std::string pairs;
  for (const auto& it : commits)
    pairs += fmt::format("{}{}{}\n", it.id, it.parents.empty() ? "" : " ",
                         it.parents.empty() ? "" : it.parents[0]);
  Strings options{"--stdin", "--root"};
  if (!prefix.empty()) options.push_back("--relative=" + prefix + "/");
  return diff_trees(git, options, std::move(pairs));
}

/// Has git make each commit's view from its parent's. `outer` has those of the commits that are not among
/// them.
Strings build_views(const std::vector<GitCommit>& commits, const std::vector<TreeChange>& changes,
                    const std::map<std::string, std::string>& outer, const Scratch& scratch) {
  std::string script;
  std::map<std::string_view, std::size_t> marks;
  auto change = changes.begin();
  for (const auto& commit : commits) {
    const auto parent = commit.parents.empty() ? marks.end() : marks.find(commit.parents[0]);
    const auto from = parent == marks.end() ? 0 : parent->second;
    const bool follows_last = from == marks.size();
    marks.emplace(commit.id, marks.size() + 1);
    script += fmt::format("{}commit refs/heads/views\nmark :{}\ncommitter - <> 0 +0000\ndata 0\n",
                          follows_last ? "" : "reset refs/heads/views\n", marks.size());
    if (from != 0 && !follows_last) script += fmt::format("from :{}\n", from);
    if (from == 0 && !commit.parents.empty())
      script += fmt::format("M 040000 {} \"\"\n", outer.at(commit.parents[0]));
    // A folder must be gone before a file takes its name.
    std::string additions;
    for (; change != changes.end() && change->commit == commit.id; ++change) {
      const auto& [mode, id] = change->after;
      const auto path = quote_for_git(change->path);
      if (change->after.exists()) additions += fmt::format("M {} {} {}\n", mode, id, path);
      if (!change->after.exists()) script += fmt::format("D {}\n", path);
    }
    script.append(additions).append("ls \"\"\n\n");
  }
  const auto empty_tree = scratch.empty_tree();
  Strings views;
  for (const auto& line : scratch.git().lines({"fast-import", "--quiet", "--force"}, std::move(script)))
    views.push_back(line.starts_with("missing") ? empty_tree : std::string(trim(split(line, ' ').at(2))));
  return views;
}

}  // namespace

Layer make_layer(const std::map<std::string, std::string>& tips, const std::vector<Layer>& earlier,
                 const std::string& project_prefix, Withholding& withholding, const Scratch& scratch) {
  const auto& git = scratch.git();
  const auto known = earlier.empty() ? Layer{}.tips : earlier.back().tips;
  const auto earlier_views = views_of(earlier);
  auto commits = list_commits(
      git, listing(std::views::values(tips)) + listing(std::views::values(known), "^"), {"--boundary"});
  std::map<std::string, std::string> outer;
  for (const auto& it : commits) {
    if (it.is_boundary) outer[it.id] = view_of(it.tree, earlier_views);
  }
  std::erase_if(commits, [](const GitCommit& it) { return it.is_boundary; });

  auto changes = changes_of(commits, project_prefix, git);
  const bool has_views =
      withholding.censor(changes, git) || !project_prefix.empty() || !earlier_views.empty();
  const auto own_trees = std::views::transform(commits, &GitCommit::tree);
  const auto trees =
      has_views ? build_views(commits, changes, outer, scratch) : Strings(own_trees.begin(), own_trees.end());
  auto objects = git.run({"rev-list", "--objects", "--missing=allow-any", "--stdin"},
                         listing(std::views::values(outer), "^") + listing(std::views::reverse(trees)));

  Layer layer{.tips = tips};
  std::string heads = listing(std::views::reverse(commits) | std::views::transform(&GitCommit::id));
  Strings tags;
  for (const auto& [id, commit] : tips) {
    if (id != commit && !known.contains(id)) tags.push_back(id);
  }
  // A tag may be of another tag.
  while (!tags.empty()) {
    heads += listing(tags);
    for (const auto& [id, text] : read_objects(git, std::exchange(tags, {}))) {
      if (const auto lines = split(text, '\n'); lines.at(1) == "type tag")
        tags.emplace_back(split(lines[0], ' ').at(1));
    }
  }
  if (has_views) {
    // When a project is moved into a folder, an old top becomes a view, and must stand for itself.
    std::unordered_set<std::string> shown(std::views::values(outer).begin(), std::views::values(outer).end());
    for (const auto line : split(objects, '\n')) shown.emplace(line.substr(0, line.find(' ')));
    for (const auto& tree : shown) {
      if (earlier_views.contains(view_ref(tree))) layer.views[view_ref(tree)] = tree;
    }
    for (std::size_t at = 0; at < commits.size(); ++at) {
      const auto& tree = commits[at].tree;
      if (tree == trees.at(at) || shown.contains(tree)) continue;
      layer.views[view_ref(tree)] = trees[at];
      // Git checks that it exists. It holds only the names at the top.
      heads.append(tree).push_back('\n');
    }
  }
  layer.packs = scratch.pack(heads + objects);
  return layer;
}

Refs views_of(const std::vector<Layer>& layers) {
  Refs views;
  for (const auto& layer : std::views::reverse(layers)) views.insert(layer.views.begin(), layer.views.end());
  std::erase_if(views, [](const auto& view) { return view.first.ends_with(view.second); });
  return views;
}

std::string view_of(const std::string& tree, const Refs& views) {
  const auto found = views.find(view_ref(tree));
  return found == views.end() ? tree : found->second;
}

}  // namespace sandbox::project

#include "project/history/branch_plan.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/changes/diff.hpp"
#include "project/changes/patch.hpp"
#include "project/history/commit_checks.hpp"
#include "project/history/host_branch.hpp"
#include "project/history/host_repository.hpp"

namespace sandbox::project {
namespace {

/// Each takes several runs of git.
constexpr std::size_t kMostBranchCommits = 1000;

bool link_leaves_project(const std::string& path, const std::string& target) {
  const std::string top = "/\x01";
  return target.starts_with('/') ||
         !is_within(normalise_path(fmt::format("{}/{}/{}", top, parent_of(path), target)), top);
}

class BranchPlanner {
 public:
  BranchPlanner(const std::string& name, const SavedWork& work, const Depot& depot)
      : work_(work),
        depot_(depot),
        root_(work.experiment.project_path.value()),
        prefix_(work.baseline.rules.project_prefix),
        host_(root_, name, depot.settings),
        saved_(work.baseline.history, work.commits, depot),
        graft_(saved_, prefix_),
        empty_tree_(saved_.scratch().empty_tree()),
        plan_{.outcome = {.experiment_id = work.experiment.id,
                          .project_path = root_,
                          .branch = {{.name = name}}},
              .move = {.experiment_id = work.experiment.id,
                       .name = name,
                       .from = host_.tip(),
                       .sandbox_head = saved_.head(),
                       .last_edit_ns = work.changes.last_edit_ns}} {}

  BranchPlan plan(const std::vector<BranchMove>& earlier) && {
    try {
      const auto is_same_branch = [&](const BranchMove& move) { return move.name == plan_.move.name; };
      const auto last = std::ranges::find_if(std::views::reverse(earlier), is_same_branch);
      const bool is_own = last != earlier.rend();
      if (const auto objection = host_.objection(is_own)) refuse(*objection);
      check_at_rest();
      // Then only the uncommitted work can be new, and it goes on top.
      const bool continues = is_own && last->to == plan_.move.from && last->sandbox_head == saved_.head();
      make_tip(continues);
      if (plan_.move.to != plan_.move.from) describe_and_pack();
      if (!plan_.outcome.has_work() && plan_.move.from.empty())
        plan_.outcome.warnings.emplace_back(
            "No branch was made, since the sandbox's HEAD has nothing that the host lacks.");
    } catch (const BranchRefusal& refusal) {
      plan_.outcome.status = ApplyStatus::conflict;
      plan_.outcome.conflicts = {refusal.conflict};
    }
    return std::move(plan_);
  }

 private:
  [[noreturn]] void refuse(const std::string& clause) const {
    throw BranchRefusal({plan_.move.name, clause});
  }

  [[noreturn]] void refuse_as_too_long() const {
    refuse(fmt::format("it would get over {} commits; squash some", kMostBranchCommits));
  }

  void check_at_rest() {
    const auto& command = saved_.unfinished();
    if (command.empty()) return;
    if (work_.experiment.is_usable())
      refuse(
          fmt::format("a git {} has stopped half-way in the sandbox; finish it there, or end it", command));
    plan_.outcome.warnings.push_back(
        fmt::format("A git {} had stopped half-way in the sandbox, so the branch may lack commits, or have "
                    "conflict markers.",
                    command));
  }

  /// A commit that came from the host and that the host has dropped since, as by an undo, must go back with
  /// the branch. With views, the sandbox never had the whole of one.
  void find_dropped_commits() {
    without_hosts_ = saved_.without_hosts();
    if (saved_.has_views()) return;
    const auto tips = pieces_of(depot_.get(work_.baseline.history, kHostTipsFile), '\n');
    without_hosts_.clear();
    for (const auto& it : list_commits(graft_.git(), listing(tips) + listing(host_.all_tips(), "^"),
                                       {"--boundary", "--ignore-missing"}))
      it.is_boundary ? void(without_hosts_ += "^" + it.id + "\n") : void(dropped_.insert(it.id));
    for (const auto& id : tips) without_hosts_ += dropped_.contains(id) ? "" : "^" + id + "\n";
  }

  /// Grafts the sandbox's commits. The withheld part of a host's commit would be lost if the sandbox made
  /// that commit anew.
  void graft(const std::vector<GitCommit>& commits) {
    const auto& history = work_.baseline.history;
    const auto start =
        resolve_head(depot_.get(history, "HEAD"), parse_refs(depot_.get(history, "packed-refs")));
    const bool restores_files = saved_.has_views() && !commits.empty();
    if (const auto original = restores_files ? graft_.find_rewritten(start) : std::nullopt) {
      refuse(
          fmt::format("the sandbox has amended or rebased the host's commit {}, which also changes files "
                      "that were withheld from "
                      "it; commit on top of that one instead",
                      original->substr(0, 7)));
    }
    for (const auto& commit : commits) graft_.add(commit);
    if (!restores_files || start.empty() || is_ancestor(graft_.git(), start, graft_.on_host(saved_.head())))
      return;
    plan_.outcome.warnings.push_back(
        fmt::format("The branch does not start from the host's commit {}, so the files that were withheld "
                    "from the sandbox "
                    "may be older on it.",
                    start.substr(0, 7)));
  }

  std::vector<GitCommit> own_commits() const {
    if (saved_.head().empty()) return {};
    auto commits = list_commits(saved_.git(), saved_.head() + "\n" + saved_.without_hosts());
    if (commits.size() > kMostBranchCommits) refuse_as_too_long();
    return commits;
  }

  /// Before the host's objects are within reach, so that no commit can name one that was withheld.
  void check_objects(const std::string& final_tree) const {
    const auto tip = commit_final_tree(work_, final_tree, saved_.head(), saved_.git());
    const auto objects = saved_.git().ask({"rev-list", "--objects", "--no-object-names", "--stdin"},
                                          tip + "\n" + saved_.without_hosts());
    if (!objects) refuse("a commit names an object that the sandbox lacks, or that is damaged");
    std::int64_t bytes = 0;
    for (const auto& size :
         saved_.git().lines({"cat-file", "--batch-check=%(objectsize)", "--buffer"}, *objects))
      bytes += std::stoll(size);
    if (bytes > depot_.settings.max_project_bytes)
      refuse("its files are larger than SANDBOX_MCP_MAX_PROJECT_BYTES");
  }

  void make_tip(bool continues) {
    const auto commits = own_commits();
    for (const auto& [path, entry] :
         list_tree(saved_.git(), saved_.head().empty() ? empty_tree_ : saved_.head())) {
      if (has_reserved_name({path}))
        throw BranchRefusal({path, "a commit has this path, which git reserves"});
    }
    auto tree = write_final_tree(work_, saved_, depot_);
    check_objects(tree.id);
    saved_.scratch().borrow_objects(find_common_folder(root_, depot_.settings.environment));
    graft(commits);
    find_dropped_commits();
    const auto& head = saved_.head();
    const auto parent = continues ? plan_.move.from : graft_.on_host(head);
    const auto whole = graft_.tree_for(tree.id, head);
    const auto before = parent.empty() ? empty_tree_ : graft_.git().line({"rev-parse", parent + "^{tree}"});
    auto& tip = plan_.move.to =
        whole == before ? parent : commit_final_tree(work_, whole, parent, graft_.git());
    if (commits.empty() && tip == head && !dropped_.contains(head)) tip = plan_.move.from;

    plan_.outcome.left_out = std::move(tree.left_out);
    if (tree.hosts_own.empty()) return;
    plan_.outcome.warnings.push_back(
        "The last commit also has the host's work that the sandbox had as uncommitted files: " +
        some_of(tree.hosts_own) + ".");
  }

  void describe_and_pack() {
    const auto& git = graft_.git();
    const auto& [from, to] = std::tie(plan_.move.from, plan_.move.to);
    if (!from.empty() && !is_ancestor(git, from, to))
      refuse(
          "it has commits that the sandbox's HEAD lacks, so the move is no fast-forward; undo the apply, or "
          "choose another name");
    auto commits = list_commits(
        git, fmt::format("{}\n{}{}", to, without_hosts_, listing(pieces_of(from, ' '), "^")), {"--boundary"});
    Strings bases;
    for (const auto& commit : commits) {
      if (commit.is_boundary) bases.push_back(commit.id);
    }
    std::erase_if(commits, [](const GitCommit& commit) { return commit.is_boundary; });
    if (commits.size() > kMostBranchCommits + 1) refuse_as_too_long();
    if (!host_.has_all(bases))
      refuse(
          "the host's repository no longer has the commit that the sandbox started from; sync, and rebase");

    std::vector<TreeChange> all;
    for (const auto& commit : commits) {
      const auto changes = own_changes(commit, prefix_, git, empty_tree_);
      const auto paths = std::views::transform(changes, &TreeChange::path);
      plan_.outcome.branch->commits.push_back({commit.id,
                                               git.line({"log", "--max-count=1", "--format=%s", commit.id}),
                                               {paths.begin(), paths.end()}});
      plan_.move.commits.push_back(commit.id);
      std::ranges::copy(changes, std::back_inserter(all));
    }
    auto own = all;
    std::erase_if(own, [&](const TreeChange& change) { return dropped_.contains(change.commit); });
    check_changes(own, work_, saved_, depot_.settings);
    plan_.pack = git.run({"pack-objects", "--quiet", "--revs", "--delta-base-offset", "--stdout"},
                         to + "\n" + listing(bases, "^"));
    check_form();
    describe_files(!from.empty()                                   ? from
                   : commits.empty() || commits[0].parents.empty() ? empty_tree_
                                                                   : commits[0].parents[0],
                   all);
    plan_.outcome.branch->tip = to;
    plan_.outcome.digest = sha256_of(join({work_.experiment.id, root_, plan_.move.name, from, to}, "\n"));
  }

  void check_form() const try {
    saved_.scratch().write("made/branch.pack", plan_.pack);
    graft_.git().run({"index-pack", "--fsck-objects", saved_.scratch().path("made/branch.pack")});
  } catch (const os::HelperError& fault) {
    refuse(fmt::format("an object from the sandbox is not well-formed: git {}", fault.what()));
  }

  /// What the commits come to together.
  void describe_files(const std::string& base, const std::vector<TreeChange>& all) {
    std::set<std::string> touched;
    for (const auto& change : all) touched.insert(change.path);
    auto changes = diff_trees(graft_.git(),
                              {"--relative=" + (prefix_.empty() ? "" : prefix_ + "/"), base, plan_.move.to});
    std::erase_if(changes, [&](const TreeChange& change) { return !touched.contains(change.path); });
    Strings ids;
    for (const auto& change : changes) append(ids, {change.before.id, change.after.id});
    const auto contents = read_objects(graft_.git(), ids);
    const auto version_of = [&](const TreeEntry& entry) -> std::optional<FileVersion> {
      if (!entry.is_blob() || !contents.contains(entry.id)) return std::nullopt;
      const auto stored = depot_.put(contents.at(entry.id));
      return FileVersion{entry.mode == kLinkMode ? FileKind::link : FileKind::file,
                         entry.mode == "100755" ? 0755U : 0644U, stored.size, stored.digest};
    };
    ChangeSet written;
    for (const auto& [commit, path, before, after] : changes) {
      TouchedFile file{.change = {path, version_of(before), version_of(after)},
                       .is_new_executable = after.mode == "100755" && before.mode != after.mode};
      count_lines(file.change, depot_.contents);
      if (after.mode == kLinkMode) file.link_target = contents.at(after.id);
      file.leaves_project = file.link_target && link_leaves_project(path, *file.link_target);
      written.changes.push_back(file.change);
      plan_.outcome.files.push_back(std::move(file));
    }
    plan_.outcome.totals = stats_of(written);
  }

  const SavedWork& work_;
  const Depot& depot_;
  const std::string& root_;
  const std::string& prefix_;
  HostBranch host_;
  SavedRepository saved_;
  Graft graft_;
  std::string empty_tree_;
  BranchPlan plan_;
  std::set<std::string> dropped_;
  /// Lines for `rev-list`, which leave out what came from the host and is still there.
  std::string without_hosts_;
};

}  // namespace

BranchPlan plan_branch(const std::string& name, const SavedWork& work, const std::vector<BranchMove>& earlier,
                       const Depot& depot) {
  return BranchPlanner(name, work, depot).plan(earlier);
}

std::string show_commits(const SavedWork& work, const Depot& depot) {
  const SavedRepository saved(work.baseline.history, work.commits, depot);
  const auto& git = saved.git();
  const auto& head = saved.head();
  const auto log_of = [&](const std::string& range) {
    return git.run({"log", "--reverse", "--topo-order", "--stat", "--patch", "--binary",
                    "--diff-merges=first-parent", "--stdin"},
                   range + saved.without_hosts());
  };
  const auto tree = write_final_tree(work, saved, depot).id;
  const bool is_clean = diff_trees(git, {head.empty() ? saved.scratch().empty_tree() : head, tree}).empty();
  const auto tip = is_clean ? head : commit_final_tree(work, tree, head, git);
  auto text = tip.empty() ? "" : log_of(tip + "\n");
  for (const auto& [name, id] : saved.unreached()) {
    text += fmt::format("\nNot reached by HEAD: {}\n\n{}", name,
                        log_of(id + "\n" + listing(pieces_of(head, ' '), "^")));
  }
  return text;
}

}  // namespace sandbox::project

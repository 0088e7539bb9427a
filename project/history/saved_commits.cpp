#include "project/history/saved_commits.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"
#include "project/history/sandbox_refs.hpp"
#include "project/history/tracked_files.hpp"

namespace sandbox::project {
namespace {

constexpr std::int64_t kMostCommitBytes = 500 * kMiB;

Refs own_refs(const SandboxRefs& sandbox, const StoredFiles& history, const Depot& depot) {
  auto refs = sandbox.refs;
  const auto tips = pieces_of(depot.get(history, kHostTipsFile), '\n');
  std::erase_if(refs, [hosts = std::set(tips.begin(), tips.end())](const auto& ref) {
    return hosts.contains(ref.second) ||
           !(ref.first.starts_with(kBranchRefs) || ref.first.starts_with("refs/tags/"));
  });
  for (std::size_t at = 0; at < sandbox.stashes.size(); ++at)
    refs[fmt::format("stash@{{{}}}", at)] = sandbox.stashes[at];
  for (const auto& [name, id] : sandbox.worktrees) {
    if (!id.empty()) refs["the worktree " + printable(name)] = id;
  }
  if (auto head = resolve_head(sandbox.head, sandbox.refs); !head.empty()) refs["HEAD"] = std::move(head);
  return refs;
}

/// No index is taken on trust.
void fetch_objects(const StoredFiles& history, FileTree& workspace, const Scratch& scratch) {
  static const RE2 object(R"(objects/([0-9a-f]{2}/[0-9a-f]{38,62}|pack/pack-[0-9a-f]+\.pack))");
  auto bytes_left = kMostCommitBytes;
  for (const auto& file : list_git_files(workspace, {"objects"})) {
    if (!RE2::FullMatch(file.path, object) || history.contains(file.path)) continue;
    if (file.size > bytes_left)
      throw os::HelperError("has over " + format_byte_size(kMostCommitBytes) +
                            " of new objects in the sandbox");
    const auto bytes = read_git_file(workspace, file.path, file.size);
    if (!bytes) continue;
    bytes_left -= file.size;
    file.path.ends_with(".pack") ? void(scratch.git().ask({"index-pack", "--stdin"}, *bytes))
                                 : scratch.write(file.path, *bytes);
  }
}

/// As `rev-list` prints them. Nothing if one is missing or damaged.
std::optional<std::string> own_objects(const Refs& refs, const SavedRepository& saved) {
  return saved.git().ask({"rev-list", "--verify-objects", "--stdin"},
                         listing(std::views::values(refs)) + saved.without_hosts());
}

StoredFiles pack_commits(Refs refs, const StoredFiles& history, const StoredFiles& earlier,
                         FileTree& workspace, const Depot& depot) {
  StoredFiles commits{{"refs", depot.put(format_refs(refs))}};
  const auto tips = depot.get(history, kHostTipsFile);
  const auto is_hosts = [&](const std::string& id) { return tips.find(id) != std::string::npos; };
  if (std::ranges::all_of(std::views::values(refs), is_hosts)) return commits;
  if (earlier.contains("refs") && earlier.at("refs") == commits.at("refs")) {
    std::ranges::copy_if(earlier, std::inserter(commits, commits.end()),
                         [](const auto& file) { return file.first.starts_with("objects/"); });
    return commits;
  }

  const SavedRepository saved(history, earlier, depot);
  const auto& git = saved.git();
  fetch_objects(history, workspace, saved.scratch());
  auto objects = own_objects(refs, saved);
  if (!objects) {
    Strings damaged;
    std::erase_if(refs, [&](const auto& ref) {
      return !own_objects({ref}, saved) && !damaged.emplace_back(ref.first).empty();
    });
    objects = own_objects(refs, saved);
    if (!objects || std::ranges::count(damaged, "HEAD") > 0)
      throw os::HelperError("finds that HEAD reaches an object which the sandbox lacks, or which is damaged");
    commits = {{"refs", depot.put(format_refs(refs))}, {"damaged", depot.put(listing(damaged))}};
  }
  if (objects->empty()) return commits;
  auto pack = git.run(
      {"pack-objects", "--quiet", "--non-empty", "--honor-pack-keep", "--delta-base-offset", "--stdout"},
      *objects + "\n");
  if (pack.empty()) return commits;
  saved.scratch().write("made/own.pack", pack);
  const auto name = "objects/pack/pack-" + git.line({"index-pack", saved.scratch().path("made/own.pack")});
  commits.insert({{name + ".pack", depot.put(pack)}, {name + ".idx", saved.scratch().store("made/own.idx")}});
  return commits;
}

std::string shown_ref(const std::string& name) {
  return printable(abbreviate(name.starts_with(kBranchRefs) ? name.substr(kBranchRefs.size()) : name, 80));
}

}  // namespace

StoredFiles save_commits(const Baseline& baseline, const ChangeSet& changes, const StoredFiles& earlier,
                         FileTree& workspace, const Depot& depot) {
  const auto sandbox = read_sandbox_refs(workspace);
  if (!sandbox) return {};
  const auto& history = baseline.history;
  auto commits = pack_commits(own_refs(*sandbox, history, depot), history, earlier, workspace, depot);
  if (!sandbox->unfinished.empty()) commits["unfinished"] = depot.put(sandbox->unfinished);
  commits.merge(save_tracked_files(baseline, changes, workspace, depot));
  return commits;
}

SavedRepository::SavedRepository(const StoredFiles& history, const StoredFiles& commits, const Depot& depot)
    : scratch_(depot, scratch_config(history, depot)),
      refs_(parse_refs(depot.get(commits, "refs"))),
      without_hosts_(listing(pieces_of(depot.get(history, kHostTipsFile), '\n'), "^")),
      unfinished_(depot.get(commits, "unfinished")) {
  scratch_.link_objects(history);
  scratch_.link_objects(commits);
  auto views = parse_refs(depot.get(history, "packed-refs"));
  head_ = commits.empty() ? resolve_head(depot.get(history, "HEAD"), views) : refs_["HEAD"];
  refs_.erase("HEAD");
  std::erase_if(views, [](const auto& ref) { return !ref.first.starts_with(kViewRefs); });
  has_views_ = !views.empty();
  scratch_.write("packed-refs", format_refs(views));
  for (const auto* name : {"shallow", "index"}) {
    if (history.contains(name)) scratch_.write(name, depot.get(history, name));
  }
  scratch_.write(std::string("tree/.git/") + kOuterAttributesFile, depot.get(history, kOuterAttributesFile));
}

Refs SavedRepository::unreached() const {
  auto refs = refs_;
  const auto range =
      listing(std::views::values(refs)) + without_hosts_ + (head_.empty() ? "" : "^" + head_ + "\n");
  const auto commits = git().run({"rev-list", "--ignore-missing", "--stdin"}, range);
  std::erase_if(refs, [&](const auto& ref) {
    const bool is_tag = ref.first.starts_with("refs/tags/");
    const auto commit = is_tag ? git().ask({"rev-parse", "--verify", ref.second + "^{commit}"}) : ref.second;
    return !commit || commits.find(*commit) == std::string::npos;
  });
  return refs;
}

Strings warn_of_unreached(const std::string& experiment_id, const StoredFiles& history,
                          const StoredFiles& commits, const Depot& depot) {
  Strings warnings;
  auto names = pieces_of(depot.get(commits, "damaged"), '\n');
  std::ranges::transform(names, names.begin(), shown_ref);
  if (!names.empty())
    warnings.push_back("The commits of " + some_of(names) +
                       " are damaged in the sandbox, and were not saved.");
  names.clear();
  if (std::ranges::none_of(commits, [](const auto& file) { return file.first.starts_with("objects/"); }))
    return warnings;
  for (const auto& [name, id] : SavedRepository(history, commits, depot).unreached())
    names.push_back(fmt::format("{} ({})", shown_ref(name), id.substr(0, 7)));
  if (names.empty()) return warnings;
  warnings.push_back(fmt::format(
      "The sandbox's HEAD does not reach the commits of {}, so no apply brings them. They are saved, and "
      "`sandbox-mcp diff {} --commits` shows them.",
      some_of(names), experiment_id));
  return warnings;
}

}  // namespace sandbox::project

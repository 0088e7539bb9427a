#include "project/history/saved_commits.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"
#include "project/history/sandbox_refs.hpp"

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
    file.path.ends_with(".pack") ? void(scratch.git().run({"index-pack", "--stdin"}, *bytes))
                                 : scratch.write(file.path, *bytes);
  }
}

}  // namespace

StoredFiles save_commits(const StoredFiles& history, const StoredFiles& earlier, FileTree& workspace,
                         const Depot& depot) {
  const auto sandbox = read_sandbox_refs(workspace);
  if (!sandbox) return {};
  const auto refs = own_refs(*sandbox, history, depot);
  StoredFiles commits{{"refs", depot.put(format_refs(refs))}};
  if (earlier.contains("refs") && earlier.at("refs") == commits.at("refs")) return earlier;
  const auto tips = depot.get(history, kHostTipsFile);
  const auto is_hosts = [&](const std::string& id) { return tips.find(id) != std::string::npos; };
  if (std::ranges::all_of(std::views::values(refs), is_hosts)) return commits;

  const SavedRepository saved(history, earlier, depot);
  const auto& git = saved.git();
  fetch_objects(history, workspace, saved.scratch());
  if (refs.contains("HEAD") && !git.ask({"cat-file", "commit", refs.at("HEAD")}))
    throw os::HelperError("finds the commit that the sandbox's HEAD names missing or damaged");
  const auto objects =
      git.run({"rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin"},
              listing(std::views::values(refs)) + saved.without_hosts());
  auto pack = git.run(
      {"pack-objects", "--quiet", "--non-empty", "--honor-pack-keep", "--delta-base-offset", "--stdout"},
      objects);
  if (pack.empty()) return commits;
  saved.scratch().write("made/own.pack", pack);
  const auto name = "objects/pack/pack-" + git.line({"index-pack", saved.scratch().path("made/own.pack")});
  commits.insert({{name + ".pack", depot.put(pack)}, {name + ".idx", saved.scratch().store("made/own.idx")}});
  return commits;
}

SavedRepository::SavedRepository(const StoredFiles& history, const StoredFiles& commits, const Depot& depot)
    : scratch_(depot, scratch_config(history, depot)),
      refs_(parse_refs(depot.get(commits, "refs"))),
      without_hosts_(listing(pieces_of(depot.get(history, kHostTipsFile), '\n'), "^")) {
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
}

Refs SavedRepository::unreached() const {
  auto refs = refs_;
  const auto range =
      listing(std::views::values(refs)) + without_hosts_ + (head_.empty() ? "" : "^" + head_ + "\n");
  const auto commits = git().run({"rev-list", "--ignore-missing", "--stdin"}, range);
  std::erase_if(refs, [&](const auto& ref) { return commits.find(ref.second) == std::string::npos; });
  return refs;
}

std::optional<std::string> warn_of_unreached(const std::string& experiment_id, const StoredFiles& history,
                                             const StoredFiles& commits, const Depot& depot) {
  if (commits.size() <= 1) return std::nullopt;
  Strings names;
  for (const auto& [name, id] : SavedRepository(history, commits, depot).unreached()) {
    const auto branch = name.starts_with(kBranchRefs) ? name.substr(kBranchRefs.size()) : name;
    names.push_back(fmt::format("{} ({})", printable(abbreviate(branch, 80)), id.substr(0, 7)));
  }
  if (names.empty()) return std::nullopt;
  return fmt::format(
      "The sandbox's HEAD does not reach the commits of {}, so no apply brings them. They are saved, and "
      "`sandbox-mcp diff {} --commits` shows them.",
      some_of(names), experiment_id);
}

}  // namespace sandbox::project

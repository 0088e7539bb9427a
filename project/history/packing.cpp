#include "project/history/packing.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/text.hpp"
#include "project/git/git_filters.hpp"

namespace sandbox::project {
namespace {

/// Git looks in each pack for each object.
constexpr std::size_t kMostLayers = 16;

/// What an environment installs, which `git add -A` would otherwise commit.
constexpr const char* kInstalledFolders =
    "node_modules/\n.venv/\n__pycache__/\n.pytest_cache/\n*.egg-info/\n";

class HistoryPacker {
 public:
  HistoryPacker(const HistoryWish& wish, const HostRepository& repository, const StoredFiles& cached,
                const Depot& depot)
      : wish_(wish),
        repository_(repository),
        depot_(depot),
        cache_(read_history_cache(cached, depot)),
        withholding_(wish, depot.settings) {
    withholding_.follow_contents(repository.index, cache_.secret_contents);
  }

  PackedHistory pack() && {
    if (withholding_.shown_secrets() != cache_.shown_secrets) cache_ = {};
    if (cache_.layers.empty() || cache_.layers.back().tips != tips()) update_layers();
    cache_.shown_secrets = withholding_.shown_secrets();
    update_index();
    return {assemble(), scratch_ ? std::optional(write_history_cache(cache_, depot_)) : std::nullopt,
            warnings()};
  }

 private:
  /// It is made only if something is not cached.
  const Scratch& scratch() {
    if (scratch_) return *scratch_;
    scratch_.emplace(depot_, repository_config(repository_.object_format, repository_.settings));
    scratch_->borrow_objects(repository_.common_folder);
    for (const auto& layer : cache_.layers) scratch_->link_objects(layer.packs);
    write_shallow();
    return *scratch_;
  }

  std::string shallow() const { return cache_.cut ? cache_.cut->shallow : repository_.shallow; }
  void write_shallow() { scratch_.value().write("shallow", shallow()); }
  bool is_dropped(const HostRef& ref) const { return cache_.cut && cache_.cut->dropped.contains(ref.id); }

  std::map<std::string, std::string> tips() const {
    std::map<std::string, std::string> found;
    for (const auto& ref : repository_.refs) {
      if (!is_dropped(ref)) found[ref.id] = ref.commit;
    }
    return found;
  }

  /// The user may have rewritten the history to be rid of something.
  bool has_unreachable(const Layer& layer) {
    const auto now = tips();
    const auto is_lost_tag = [&](const auto& tip) {
      return tip.first != tip.second && !now.contains(tip.first);
    };
    return std::ranges::any_of(layer.tips, is_lost_tag) ||
           scratch().git().ask(
               {"rev-list", "--max-count=1", "--stdin"},
               listing(std::views::values(layer.tips)) + listing(std::views::values(now), "^")) != "";
  }

  bool outgrows_layers() {
    const auto most_bytes = depot_.settings.max_history_bytes;
    const auto is_on_dropped = [&](const HostRef& ref) {
      return ref.commit == repository_.head_commit && is_dropped(ref);
    };
    if (std::ranges::any_of(repository_.refs, is_on_dropped)) return true;
    if (!may_exceed(repository_, most_bytes)) return false;
    const auto now = tips();
    return bytes_in(scratch().git(), listing(std::views::values(now)) +
                                         listing(std::views::values(cache_.layers.front().tips), "^")) >
           most_bytes / 4;
  }

  void cut_to(std::int64_t most_bytes) {
    const auto tag =
        Git::in_project(wish_.root, depot_.settings.environment).ask({"describe", "--tags", "--abbrev=0"});
    const auto found = std::ranges::find(repository_.refs, "refs/tags/" + tag.value_or(""), &HostRef::name);
    const bool keeps_tag = found != repository_.refs.end() && most_bytes > 0;
    cache_.cut = choose_cut(repository_, keeps_tag ? found->commit : "", most_bytes, scratch().git());
    write_shallow();
  }

  void add_layer() {
    auto layer = make_layer(tips(), cache_.layers, wish_.rules.project_prefix, withholding_, scratch());
    const auto& secrets = withholding_.secret_contents();
    // An earlier layer may have the same content under another name.
    if (std::exchange(cache_.secret_contents, secrets) != secrets && !cache_.layers.empty()) {
      cache_.layers.clear();
      layer = make_layer(tips(), {}, wish_.rules.project_prefix, withholding_, scratch());
    }
    cache_.secret_contents = withholding_.secret_contents();
    cache_.layers.push_back(std::move(layer));
  }

  void update_layers() {
    auto& layers = cache_.layers;
    scratch();
    if (layers.size() >= kMostLayers) layers.resize(1);
    while (!layers.empty() && has_unreachable(layers.back())) layers.pop_back();
    if (!layers.empty() && outgrows_layers()) layers.clear();
    if (!layers.empty()) return layers.back().tips == tips() ? void() : add_layer();

    cache_.cut.reset();
    write_shallow();
    if (may_exceed(repository_, depot_.settings.max_history_bytes)) cut_to(depot_.settings.max_history_bytes);
    try {
      add_layer();
    } catch (const os::HelperError&) {
      if (!repository_.is_partial) throw;
      // A view cannot be made of trees or files that were never fetched.
      cut_to(0);
      add_layer();
    }
  }

  void update_index() {
    Digest digest(Digest::sha256);
    digest.add(repository_.head_commit + listing(std::views::keys(wish_.filtered)));
    for (const auto& it : repository_.index)
      digest.add(index_line({it.mode, it.id}, it.path, it.is_skipped ? 'S' : it.stage));
    const auto key = std::move(digest).hex();
    if (std::exchange(cache_.index_key, key) == key) return;

    const auto git = scratch().git_in(wish_.root);
    std::vector<TreeChange> files;
    files.reserve(repository_.index.size());
    for (const auto& it : repository_.index) files.push_back({.path = it.path, .after = {it.mode, it.id}});
    withholding_.censor(files, git);
    const auto& head = repository_.head_commit;
    const auto committed =
        head.empty()
            ? std::map<std::string, TreeEntry>()
            : list_tree(git, view_of(git.line({"rev-parse", head + "^{tree}"}), views_of(cache_.layers)));
    std::string lines;
    Strings skipped;
    Strings staged;
    Strings staged_paths;
    for (std::size_t at = 0; at < files.size(); ++at) {
      const auto& [commit, path, before, entry] = files[at];
      const auto& original = repository_.index[at];
      if (!entry.exists()) continue;
      lines += index_line(entry, path, original.stage);
      if (original.stage == '0' && (original.is_skipped || needs_program(path))) skipped.push_back(path);
      if (!entry.is_blob() || (committed.contains(path) && committed.at(path).id == entry.id)) continue;
      staged.push_back(entry.id);
      if (original.stage == '0' && !needs_program(path) && !original.is_skipped) staged_paths.push_back(path);
    }
    const auto now_ns = std::chrono::nanoseconds(current_time().time_since_epoch()).count();
    git.run({"update-index", "--force-write-index", "-z", "--index-info"}, std::move(lines));
    if (!staged_paths.empty()) keep_intents_to_add(std::move(staged_paths), git);
    if (!skipped.empty())
      git.run({"update-index", "--skip-worktree", "-z", "--stdin"}, listing(skipped, "", '\0'));
    git.run({"update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"});
    cache_.index = staged.empty() ? StoredFiles() : scratch().pack(listing(staged));
    cache_.index.insert(
        {{"index", scratch().store("index")}, {kIndexDateFile, depot_.put(std::to_string(now_ns))}});
  }

  /// `git add -N` leaves an entry that is listed like a staged, empty file, and that no commit is to take.
  void keep_intents_to_add(Strings paths, const Git& own) {
    const auto listed = pieces_of(Git::in_project(wish_.root, depot_.settings.environment)
                                      .run({"diff-index", "--cached", "--ita-invisible-in-index",
                                            "--relative", "--name-only", "-z", scratch().empty_tree()}),
                                  '\0');
    const std::set with_content(listed.begin(), listed.end());
    std::erase_if(paths, [&](const std::string& path) { return with_content.contains(path); });
    if (paths.empty()) return;
    own.run({"update-index", "--force-remove", "-z", "--stdin"}, listing(paths, "", '\0'));
    // If one has been deleted, they all show as untracked.
    own.ask({"add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"},
            listing(paths, ":(literal)", '\0'));
  }

  bool needs_program(const std::string& path) const {
    const auto filter = wish_.filtered.find(path);
    return filter != wish_.filtered.end() && filter->second != kEncodingFilter;
  }

  StoredFiles assemble() const {
    auto refs = views_of(cache_.layers);
    const bool lacks_objects = repository_.is_partial || !refs.empty();
    for (const auto& ref : repository_.refs) {
      if (!is_dropped(ref) && ref.name != "HEAD") refs[ref.name] = ref.id;
    }
    auto history = cache_.index;
    for (const auto& layer : cache_.layers) history.insert(layer.packs.begin(), layer.packs.end());
    const auto nothing = depot_.put("");
    for (const auto& [name, content] : StoredFiles(history)) {
      if (!name.ends_with(".pack")) continue;
      const auto stem = name.substr(0, name.rfind('.'));
      // Or `git gc` would pack the host's objects together with the sandbox's.
      history[stem + ".keep"] = nothing;
      if (lacks_objects) history[stem + ".promisor"] = nothing;
    }
    const auto config = repository_config(repository_.object_format, repository_.settings);
    history.insert({{"HEAD", depot_.put(repository_.head + "\n")},
                    {"config", depot_.put(config + std::string(lacks_objects ? kPartialConfig : ""))},
                    {"packed-refs", depot_.put(format_refs(refs))},
                    {"info/exclude", depot_.put(kInstalledFolders + repository_.outer_ignore_rules)},
                    {kOuterAttributesFile, depot_.put(repository_.outer_attributes)},
                    {kHostTipsFile, depot_.put(listing(std::views::keys(cache_.layers.back().tips)))}});
    if (!shallow().empty()) history["shallow"] = depot_.put(shallow());
    return history;
  }

  Strings warnings() const {
    Strings found;
    if (cache_.cut) {
      const auto dropped =
          std::ranges::count_if(repository_.refs, [&](const HostRef& ref) { return is_dropped(ref); });
      found.push_back(fmt::format(
          "Git in the sandbox has only the newer commits{}, since the history is {}.",
          dropped == 0 ? "" : ", and lacks " + counted(dropped, "older ref"),
          repository_.is_partial ? "a partial clone" : "larger than SANDBOX_MCP_MAX_HISTORY_BYTES"));
    } else if (repository_.is_partial) {
      found.emplace_back(
          "The project is a partial clone, so git in the sandbox lacks the old files that the host never "
          "fetched.");
    }
    if (std::ranges::any_of(repository_.index, [](const IndexEntry& it) { return it.stage != '0'; }))
      found.emplace_back(
          "The host's git has conflicts. The sandbox has them too, but not the merge or rebase that they "
          "belong to.");
    Strings submodules;
    Strings filtered;
    for (const auto& entry : repository_.index) {
      if (entry.mode == kSubmoduleMode) submodules.push_back(printable(entry.path));
      if (needs_program(entry.path)) filtered.push_back(printable(entry.path));
    }
    if (!submodules.empty())
      found.push_back("Submodules have their files in the sandbox, but no history: " + some_of(submodules) +
                      ".");
    if (!filtered.empty()) {
      found.push_back(
          "Git in the sandbox runs no filter such as LFS. So it overlooks edits to these files, has only "
          "their "
          "stored form in its history, and cannot check out a commit in which they differ: " +
          some_of(filtered) + ".");
    }
    return found;
  }

  const HistoryWish& wish_;
  const HostRepository& repository_;
  const Depot& depot_;
  HistoryCache cache_;
  Withholding withholding_;
  std::optional<Scratch> scratch_;
};

}  // namespace

PackedHistory pack_history(const HistoryWish& wish, const HostRepository& repository,
                           const StoredFiles& cached, const Depot& depot) {
  return HistoryPacker(wish, repository, cached, depot).pack();
}

}  // namespace sandbox::project

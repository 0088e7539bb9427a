#include "project/history/delivery.hpp"

#include <ranges>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/changes/import.hpp"
#include "project/files/path_lists.hpp"
#include "project/history/sandbox_refs.hpp"

namespace sandbox::project {
namespace {

bool is_pack_file(const std::string& name) { return name.starts_with("objects/"); }

/// Objects go first, so that a running git finds no ref without them.
void write_git_files(const StoredFiles& files, const std::set<std::string>& to_remove, Guest& guest,
                     const Depot& depot, const Strings& stocked = {}) {
  const auto now_ns = std::chrono::nanoseconds(current_time().time_since_epoch()).count();
  guest.unpack(Guest::IfWritten::replace, [&](TreeSink& tree) {
    for (const std::string folder : {"", "/hooks", "/info", "/objects", "/objects/info", "/objects/pack",
                                     "/refs", "/refs/heads", "/refs/tags"})
      tree.add({".git" + folder, FileKind::folder, 0755, 0, "", now_ns});
    for (const bool wants_packs : {true, false}) {
      for (const auto& [name, content] : files) {
        if (is_pack_file(name) != wants_packs) continue;
        const auto modified_ns = name == "index" ? std::stoll(depot.get(files, kIndexDateFile)) : now_ns;
        const FileInfo file{".git/" + name, FileKind::file, 0644, content.size, "", modified_ns};
        if (std::ranges::count(stocked, content.digest) > 0 && tree.add_stocked(file, content.digest))
          continue;
        send_version(file.path, {FileKind::file, 0644, content.size, content.digest}, modified_ns,
                     depot.contents, tree);
      }
    }
    for (const auto& name : to_remove) tree.remove(".git/" + name);
  });
}

StoredFiles without_packs_of(StoredFiles files, const StoredFiles& old) {
  std::erase_if(files, [&](const auto& file) {
    return is_pack_file(file.first) && old.contains(file.first) && old.at(file.first) == file.second;
  });
  return files;
}

/// The sandbox's commits may stand on what the host has dropped since.
StoredFiles with_old_objects(StoredFiles history, const StoredFiles& old, const Depot& depot) {
  for (const auto& [name, content] : old) {
    if (is_pack_file(name)) history.insert_or_assign(name, content);
  }
  for (const auto* name : {kHostTipsFile, "shallow"}) {
    const auto lines = pieces_of(depot.get(old, name) + depot.get(history, name), '\n');
    if (!lines.empty()) history[name] = depot.put(listing(std::set(lines.begin(), lines.end())));
  }
  auto refs = parse_refs(depot.get(history, "packed-refs"));
  for (const auto& [name, id] : parse_refs(depot.get(old, "packed-refs"))) {
    if (name.starts_with(kViewRefs)) refs.emplace(name, id);
  }
  history["packed-refs"] = depot.put(format_refs(refs));
  return history;
}

std::string id_of(const Refs& refs, const std::string& name) {
  return refs.contains(name) ? refs.at(name) : "";
}

}  // namespace

Strings stock_history(const StoredFiles& history, Spare& spare, const std::string& workspace_path,
                      const Contents& contents) {
  constexpr std::int64_t kSmallestWorthIt = 64 * kKiB;
  Strings stocked;
  for (const auto& content : std::views::values(history)) {
    if (content.size < kSmallestWorthIt) continue;
    spare.stock(workspace_path, content.digest, [&](const ByteSink& sink) {
      contents.read(content.digest, sink);
      return true;
    });
    stocked.push_back(content.digest);
  }
  return stocked;
}

void send_history(const StoredFiles& history, const StoredFiles& old, Guest& guest, const Depot& depot,
                  const Strings& stocked) {
  if (history == old) return;
  if (history.empty()) return remove_folders({".git"}, guest, depot.settings);
  std::set<std::string> to_remove;
  for (const auto& [name, content] : old) {
    if (!history.contains(name)) to_remove.insert(name);
  }
  // A step of the environment may have made refs.
  for (const auto& file : old.empty() ? std::vector<FileInfo>() : list_git_files(guest, {"refs"}))
    to_remove.insert(file.path);
  write_git_files(without_packs_of(history, old), to_remove, guest, depot, stocked);
}

StoredFiles merge_history(const StoredFiles& history, const StoredFiles& old, Guest& guest,
                          const Depot& depot, Strings& warnings) {
  if (history == old || history.empty()) return old;
  if (old.empty()) {
    if (read_git_file(guest, "HEAD", kKiB)) return old;
    send_history(history, {}, guest, depot);
    return history;
  }
  std::optional<SandboxRefs> sandbox;
  try {
    sandbox = read_sandbox_refs(guest);
  } catch (const os::HelperError& fault) {
    warnings.push_back(fmt::format("The host's new commits were left out, since git {}.", fault.what()));
  }
  if (!sandbox) return old;
  auto merged = with_old_objects(history, old, depot);
  const auto before = parse_refs(depot.get(old, "packed-refs"));
  const auto after = parse_refs(depot.get(merged, "packed-refs"));
  const auto old_head = depot.get(old, "HEAD");
  const auto new_head = depot.get(history, "HEAD");
  const auto new_commit = resolve_head(new_head, after);
  const auto new_branch = new_head.starts_with("ref: ") ? std::string(trim(new_head).substr(5)) : "";
  const auto is_untouched = [&](const std::string& name) {
    return id_of(sandbox->refs, name) == id_of(before, name);
  };
  const bool follows_host = sandbox->head == old_head && is_untouched(new_branch) &&
                            resolve_head(old_head, sandbox->refs) == resolve_head(old_head, before);

  auto names = before;
  names.insert(after.begin(), after.end());
  std::set<std::string> to_remove;
  const auto set_ref = [&](const std::string& name, const std::string& id) {
    id.empty() ? void(sandbox->refs.erase(name)) : void(sandbox->refs[name] = id);
    if (sandbox->loose.contains(name)) to_remove.insert(name);
  };
  Strings apart;
  for (const auto& [name, any_id] : names) {
    const auto id = id_of(after, name);
    if (id == id_of(before, name) || id == id_of(sandbox->refs, name)) continue;
    const bool is_checked_out = trim(sandbox->head) == "ref: " + name && !follows_host;
    if (is_untouched(name) && !is_checked_out) {
      set_ref(name, id);
    } else if (name.starts_with(kBranchRefs) && !id.empty()) {
      const auto other = "host/" + name.substr(kBranchRefs.size());
      set_ref("refs/remotes/" + other, id);
      apart.push_back(printable(other));
    }
  }
  const bool is_left_behind = !follows_host && new_commit != resolve_head(old_head, before) &&
                              new_commit != resolve_head(sandbox->head, sandbox->refs) && !new_commit.empty();
  if (is_left_behind && new_branch.empty()) set_ref("refs/remotes/host/detached", new_commit);
  const auto current = new_branch.empty() ? "detached" : printable(new_branch.substr(kBranchRefs.size()));
  const bool is_apart = std::erase(apart, "host/" + current) > 0 || new_branch.empty();
  if (is_left_behind) {
    warnings.push_back(
        fmt::format("The sandbox's git has moved on too, so what it lacks of the host's new commits shows as "
                    "uncommitted. To "
                    "build on those commits, run: git add -A && git rebase --autostash {}",
                    quote_command({is_apart ? "host/" + current : current})));
  }
  if (!apart.empty())
    warnings.push_back("Where both sides have committed, the host's commits are on " + some_of(apart) + ".");

  auto files = without_packs_of(merged, old);
  files["packed-refs"] = depot.put(format_refs(sandbox->refs));
  for (const auto* own : {"config", "info/exclude"}) files.erase(own);
  if (depot.get(history, "config").ends_with(kPartialConfig) &&
      !depot.get(old, "config").ends_with(kPartialConfig))
    files["config"] =
        depot.put(read_git_file(guest, "config", kMiB).value_or("") + std::string(kPartialConfig));
  if (!follows_host) files.erase("HEAD");
  if (!follows_host || (files.at("index") == old.at("index") && new_commit == resolve_head(old_head, before)))
    files.erase("index");
  write_git_files(files, to_remove, guest, depot);
  return merged;
}

}  // namespace sandbox::project

#include "project/changes/kept_work.hpp"

namespace sandbox::project {

RecoveredTree::RecoveredTree(KeptWork kept, const Baseline& baseline, const ChangeSet& saved,
                             const Contents& contents)
    : kept_(std::move(kept)), contents_(contents) {
  const auto add = [this](std::string_view path, const FileVersion& version) {
    by_path_.erase(path);
    if (version.kind != FileKind::file || version.digest.empty()) return;
    by_path_.emplace(path, &version);
    if (version.stamp != 0) by_stamp_.emplace(version.stamp, &version);
  };
  for (const auto& entry : baseline.entries) add(entry.path, entry.version);
  for (const auto& file : saved.side_files) add(file.path, file.version);
  for (const auto& change : saved.changes) {
    change.after ? add(change.path, *change.after) : void(by_path_.erase(change.path));
  }
}

const FileVersion* RecoveredTree::find_stored(const FileInfo& file) const {
  // A file keeps its stamp when a folder above it is renamed.
  if (const auto moved = by_stamp_.find(file.stamp); moved != by_stamp_.end()) return moved->second;
  const auto known = by_path_.find(file.path);
  const bool is_as_saved =
      known != by_path_.end() && file.changed_ns < kept_.since_ns && known->second->size == file.size;
  return is_as_saved ? known->second : nullptr;
}

std::int64_t RecoveredTree::list(const std::vector<std::string>& folders,
                                 const std::function<void(FileInfo)>& found) {
  return kept_.tree->list(folders, [&](FileInfo file) {
    if (file.kind == FileKind::file) listed_[file.path] = {file.size, find_stored(file)};
    found(std::move(file));
  });
}

std::optional<Unread> RecoveredTree::read(const std::string& path, Links links, std::int64_t max_bytes,
                                          const ByteSink& sink) {
  const auto listed = listed_.find(path);
  if (listed == listed_.end()) return kept_.tree->read(path, links, max_bytes, sink);
  const auto [size, stored] = listed->second;
  Unread lacking{Unread::too_large, size};
  if (size > max_bytes) return lacking;
  if (stored != nullptr) {
    contents_.read(stored->digest, sink);
    return std::nullopt;
  }
  std::int64_t received = 0;
  const auto unread = kept_.tree->read(path, links, size, [&](std::string_view bytes) {
    received += std::ssize(bytes);
    sink(bytes);
  });
  // A power cut can leave a copy short.
  return unread || received != size ? std::optional(lacking) : std::nullopt;
}

}  // namespace sandbox::project

#include "project/history/tracked_files.hpp"

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "guest/shared/codec.hpp"
#include "project/files/path_filter.hpp"
#include "project/history/sandbox_refs.hpp"

namespace sandbox::project {
namespace {

struct UnwatchedFile {
  std::string path;
  bool is_link = false;
  std::uint32_t permissions = 0;

  static auto fields(auto& self) { return std::tie(self.path, self.is_link, self.permissions); }
};

std::string content_name(std::size_t position) { return fmt::format("unwatched/{}", position); }

std::optional<Strings> paths_in_index(const StoredFiles& history, FileTree& workspace, const Depot& depot) {
  const auto index = read_git_file(workspace, "index", 256 * kMiB);
  if (!index || sha256_of(*index) == history.at("index").digest) return std::nullopt;
  const Scratch scratch(depot, scratch_config(history, depot));
  scratch.write("index", *index);
  const auto listed = scratch.git().ask({"ls-files", "-z"});
  return listed ? std::optional(pieces_of(*listed, '\0')) : std::nullopt;
}

}  // namespace

StoredFiles save_tracked_files(const Baseline& baseline, const ChangeSet& changes, FileTree& workspace,
                               const Depot& depot) {
  const auto paths = paths_in_index(baseline.history, workspace, depot);
  if (!paths) return {};
  std::set<std::string_view> watched;
  for (const auto& entry : baseline.entries) watched.insert(entry.path);
  for (const auto& change : changes.changes) watched.insert(change.path);
  std::set<std::string> unwatched;
  std::set<std::string> folders;
  for (const auto& path : *paths) {
    if (watched.contains(path) || normalise_path(path) != "/" + path || !why_no_change(baseline, path))
      continue;
    unwatched.insert(path);
    folders.emplace(parent_of(path));
  }
  std::vector<FileInfo> found;
  workspace.list({folders.begin(), folders.end()}, [&](FileInfo file) {
    if (unwatched.erase(file.path) > 0 && (file.kind == FileKind::file || file.kind == FileKind::link))
      found.push_back(std::move(file));
  });
  StoredFiles saved;
  std::vector<UnwatchedFile> files;
  auto bytes_left = depot.settings.max_project_bytes;
  for (auto& file : found) {
    auto content = file.link_target;
    if (file.kind == FileKind::file &&
        workspace.read(file.path, Links::refuse, bytes_left, [&](auto bytes) { content += bytes; }))
      return {};
    bytes_left -= std::ssize(content);
    saved[content_name(files.size())] = depot.put(content);
    files.push_back({std::move(file.path), file.kind == FileKind::link, file.permissions});
  }
  saved["tracked"] = depot.put(wire::encode(*paths, files));
  return saved;
}

std::optional<TrackedFiles> load_tracked_files(const StoredFiles& commits, const Depot& depot) {
  if (!commits.contains("tracked")) return std::nullopt;
  const auto bytes = depot.get(commits, "tracked");
  wire::Reader reader(bytes);
  const auto paths = reader.read<Strings>();
  TrackedFiles tracked{{paths.begin(), paths.end()}};
  for (const auto& [path, is_link, permissions] : reader.read<std::vector<UnwatchedFile>>()) {
    const auto& content = commits.at(content_name(tracked.unwatched.size()));
    tracked.unwatched[path] = {is_link ? FileKind::link : FileKind::file, permissions, content.size,
                               content.digest};
  }
  return tracked;
}

}  // namespace sandbox::project

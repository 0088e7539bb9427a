#include "project/environment/project_tree.hpp"

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/base/sorted.hpp"
#include "core/policy/registry_logins.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::environment {

ProjectTree::ProjectTree(std::string root, project::Selection selection)
    : root_(std::move(root)), selection_(std::move(selection)) {
  index_files();
}

ProjectTree::ProjectTree(const Baseline& baseline, const Contents& contents)
    : selection_{.rules = baseline.rules}, contents_(&contents) {
  for (const auto& [path, version, ignored, from_image] : baseline.entries) {
    if (from_image || version.kind == FileKind::other) continue;
    const auto target = version.kind == FileKind::link ? contents.get(version.digest) : "";
    selection_.files.push_back({path, version.kind, version.permissions, version.size, target});
    digests_.emplace(path, version.digest);
  }
  index_files();
}

void ProjectTree::index_files() {
  const auto& files = selection_.files;
  for (std::uint32_t place = 0; place < files.size(); ++place) {
    if (!selection_.unwatched.contains(files[place].path)) by_path_.push_back(place);
  }
  sort_if_needed(by_path_, [&](std::uint32_t place) -> const auto& { return files[place].path; });
}

const FileInfo* ProjectTree::find(const std::string& path) const {
  const auto path_at = [this](std::uint32_t place) -> const auto& { return selection_.files[place].path; };
  const auto found = std::ranges::lower_bound(by_path_, path, {}, path_at);
  return found != by_path_.end() && path_at(*found) == path ? &selection_.files[*found] : nullptr;
}

ProjectFiles ProjectTree::files() const {
  Strings paths;
  paths.reserve(by_path_.size());
  for (const auto place : by_path_) {
    if (const auto& file = selection_.files[place]; file.kind != FileKind::folder) paths.push_back(file.path);
  }
  return {std::move(paths), [this](const std::string& path) {
            const auto* file = find(follow(path).back());
            return file == nullptr ? std::nullopt : read(*file);
          }};
}

std::map<std::string, std::string> ProjectTree::digests_of(const std::set<std::string>& paths) const {
  std::map<std::string, std::string> digests;
  for (const auto& named : paths) {
    for (const auto& path : follow(named)) digests[path] = has(path) ? digest_of(*find(path)) : "";
  }
  return digests;
}

std::uint32_t ProjectTree::permissions_of(const std::string& path) const {
  const auto* file = find(follow(path).back());
  return file != nullptr && file->kind == FileKind::file ? file->permissions : 0644;
}

Strings ProjectTree::follow(const std::string& path) const {
  constexpr std::size_t kMostLinks = 8;
  Strings steps{path};
  while (steps.size() <= kMostLinks && has(steps.back())) {
    const auto& info = *find(steps.back());
    if (info.kind != FileKind::link || info.link_target.starts_with('/')) break;
    const auto target =
        normalise_path(join_path(join_path("/project", parent_of(info.path)), info.link_target));
    if (!target.starts_with("/project/")) break;
    steps.push_back(target.substr(std::string_view("/project/").size()));
  }
  return steps;
}

std::optional<std::string> ProjectTree::read(const FileInfo& file) const {
  const auto& path = file.path;
  if (file.kind != FileKind::file) return std::nullopt;
  if (contents_ != nullptr) return contents_->get(digests_.at(path));
  if (selection_.vetted.contains(path)) return selection_.vetted.at(path);
  std::string bytes;
  const auto opened = project::open_host_file(join_path(root_, path));
  if (!opened || !read_all(opened.get(), [&](std::string_view piece) { bytes += piece; }))
    return std::nullopt;
  return may_hold_logins(path) ? without_logins(path, bytes) : bytes;
}

std::string ProjectTree::digest_of(const FileInfo& file) const {
  if (contents_ != nullptr) return digests_.at(file.path);
  const auto bytes = file.kind == FileKind::link ? file.link_target : read(file);
  return bytes ? sha256_of(*bytes) : "";
}

}  // namespace sandbox::environment

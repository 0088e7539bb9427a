#include "project/environment/project_tree.hpp"

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/policy/registry_logins.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::environment {

ProjectTree::ProjectTree(std::string root, project::Selection selection)
    : root_(std::move(root)), selection_(std::move(selection)) {
  for (const auto& file : selection_.files) {
    if (!selection_.unwatched.contains(file.path)) entries_.emplace(file.path, Entry{file});
  }
}

ProjectTree::ProjectTree(const Baseline& baseline, const Contents& contents)
    : selection_{.rules = baseline.rules}, contents_(&contents) {
  for (const auto& [path, version, ignored, from_image] : baseline.entries) {
    if (from_image || version.kind == FileKind::other) continue;
    const auto target = version.kind == FileKind::link ? contents.get(version.digest) : "";
    entries_.emplace(path,
                     Entry{{path, version.kind, version.permissions, version.size, target}, version.digest});
  }
}

ProjectFiles ProjectTree::files() const {
  std::set<std::string> paths;
  for (const auto& [path, entry] : entries_) {
    if (entry.info.kind != FileKind::folder) paths.insert(paths.end(), path);
  }
  return {std::move(paths), [this](const std::string& path) {
            const auto found = entries_.find(follow(path).back());
            return found == entries_.end() ? std::nullopt : read(found->second);
          }};
}

std::map<std::string, std::string> ProjectTree::digests_of(const std::set<std::string>& paths) const {
  std::map<std::string, std::string> digests;
  for (const auto& named : paths) {
    for (const auto& path : follow(named)) digests[path] = has(path) ? digest_of(entries_.at(path)) : "";
  }
  return digests;
}

std::uint32_t ProjectTree::permissions_of(const std::string& path) const {
  const auto found = entries_.find(follow(path).back());
  return found != entries_.end() && found->second.info.kind == FileKind::file ? found->second.info.permissions
                                                                              : 0644;
}

Strings ProjectTree::follow(const std::string& path) const {
  constexpr std::size_t kMostLinks = 8;
  Strings steps{path};
  while (steps.size() <= kMostLinks && has(steps.back())) {
    const auto& info = entries_.at(steps.back()).info;
    if (info.kind != FileKind::link || info.link_target.starts_with('/')) break;
    const auto target =
        normalise_path(join_path(join_path("/project", parent_of(info.path)), info.link_target));
    if (!target.starts_with("/project/")) break;
    steps.push_back(target.substr(std::string_view("/project/").size()));
  }
  return steps;
}

std::optional<std::string> ProjectTree::read(const Entry& entry) const {
  const auto& path = entry.info.path;
  if (entry.info.kind != FileKind::file) return std::nullopt;
  if (contents_ != nullptr) return contents_->get(entry.digest);
  if (selection_.vetted.contains(path)) return selection_.vetted.at(path);
  std::string bytes;
  const auto file = project::open_host_file(join_path(root_, path));
  if (!file || !read_all(file.get(), [&](std::string_view piece) { bytes += piece; })) return std::nullopt;
  return may_hold_logins(path) ? without_logins(path, bytes) : bytes;
}

std::string ProjectTree::digest_of(const Entry& entry) const {
  if (contents_ != nullptr) return entry.digest;
  const auto bytes = entry.info.kind == FileKind::link ? entry.info.link_target : read(entry);
  return bytes ? sha256_of(*bytes) : "";
}

}  // namespace sandbox::environment

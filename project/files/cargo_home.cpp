#include "project/files/cargo_home.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/paths.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

std::vector<FileInfo> entries_in(const std::string& top, const std::string& folder) {
  return list_host_folder(top, folder).value_or(std::vector<FileInfo>());
}

/// Cargo names each checkout by the start of its commit's id, which follows a `#` in a lockfile.
bool has_commit_named_in(const std::string& text, const std::string& clone) {
  const auto checkouts = fmt::format("{}/checkouts/{}", parent_of(parent_of(clone)), base_name(clone));
  return std::ranges::any_of(entries_in(checkouts, ""), [&](const FileInfo& checkout) {
    // A clone lacks its submodules.
    return text.find("#" + checkout.path) != std::string::npos &&
           ::access(fmt::format("{}/{}/.gitmodules", checkouts, checkout.path).c_str(), F_OK) != 0;
  });
}

}  // namespace

std::vector<LentFolder> lend_cloned_crates(const LentFolder& git, const std::string& lockfile) {
  std::vector<LentFolder> lent;
  for (const auto& clone : entries_in(git.source, "db")) {
    const LentFolder folder{join_path(git.source, clone.path), join_path(git.target, clone.path)};
    if (clone.kind == FileKind::folder && has_commit_named_in(lockfile, folder.source))
      lent.push_back(folder);
  }
  return lent;
}

bool has_crate(const std::vector<LentFolder>& lent, const std::string& name, const std::string& version,
               const std::string& source) {
  return std::ranges::any_of(lent, [&](const LentFolder& folder) {
    if (source.starts_with("git+"))
      return parent_of(folder.target).ends_with("/.cargo/git/db") &&
             has_commit_named_in(source, folder.source);
    const auto has_archive = [&](const FileInfo& registry) {
      return ::access(fmt::format("{}/{}/{}-{}.crate", folder.source, registry.path, name, version).c_str(),
                      F_OK) == 0;
    };
    return folder.target.ends_with("/.cargo/registry") &&
           std::ranges::any_of(entries_in(folder.source, "cache"), has_archive);
  });
}

}  // namespace sandbox::project

#include "project/files/project_folder.hpp"

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/os/files.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

constexpr int kFolder = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

/// The last is for a name that is not UTF-8, on a disk that takes no other.
bool is_absence(int error) {
  return error == ENOENT || error == ENOTDIR || error == ELOOP || error == EILSEQ;
}

}  // namespace

ProjectFolder::ProjectFolder(std::string root)
    : root_(std::move(root)), top_(::open(root_.c_str(), kFolder)) {
  if (!top_ && !is_absence(errno)) throw failure("open", "");
  std::error_code ignored;
  if (top_ && std::filesystem::canonical(root_, ignored) == root_) return;
  throw Error(
      ErrorCode::invalid_project_path,
      fmt::format("The project is no longer at {}, or a link now leads there. Move it back, or take the "
                  "experiment's patch to where it is.",
                  root_),
      {{"path", root_}});
}

Descriptor ProjectFolder::open_folder(std::string_view path) const {
  const auto names = split(path, '/');
  if (std::ranges::count(names, "..") > 0) throw std::logic_error("a path leads out of the project");
  // It may be missing, and takes no more than PATH_MAX.
  auto folder = os::open_beneath(top_.get(), join_path(".", path), kFolder);
  if (folder || is_absence(errno)) return folder;
  folder = Descriptor(::openat(top_.get(), ".", kFolder));
  for (const auto name : names) {
    if (folder && !name.empty())
      folder = Descriptor(::openat(folder.get(), std::string(name).c_str(), kFolder));
  }
  if (!folder && !is_absence(errno)) throw failure("open", path);
  return folder;
}

std::optional<FileInfo> ProjectFolder::look(const std::string& path) const {
  const auto folder = open_folder(parent_of(path));
  if (!folder) return std::nullopt;
  auto file = describe_host_file(folder.get(), path);
  if (!file && !is_absence(errno) && errno != ENAMETOOLONG) throw failure("look at", path);
  return file;
}

bool ProjectFolder::holds(const std::string& path, const std::optional<FileVersion>& version) {
  const auto file = look(path);
  if (!version) return !file || file->kind == FileKind::folder;
  if (!file || file->kind != version->kind) return false;
  if (file->kind == FileKind::link) return sha256_of(file->link_target) == version->digest;
  Digest digest(Digest::sha256);
  return file->size == version->size &&
         !read(path, Links::refuse, version->size, [&](auto bytes) { digest.add(bytes); }) &&
         std::move(digest).hex() == version->digest;
}

std::int64_t ProjectFolder::list(const std::vector<std::string>& folders,
                                 const std::function<void(FileInfo)>& found) {
  for (const auto& folder : folders) {
    if (!open_folder(folder)) continue;
    auto files = list_host_folder(root_, folder);
    if (!files) throw failure("list", folder);
    for (auto& file : *files) found(std::move(file));
  }
  return 0;
}

std::optional<Unread> ProjectFolder::read(const std::string& path, Links /*links*/, std::int64_t max_bytes,
                                          const ByteSink& sink) {
  const auto info = look(path);
  if (!info) return Unread{Unread::missing};
  if (info->kind != FileKind::file) return Unread{Unread::not_a_file};
  if (info->size > max_bytes) return Unread{Unread::too_large, info->size};
  const auto file = open_host_file(std::string(base_name(path)), open_folder(parent_of(path)).get());
  if (!file || !read_all(file.get(), sink)) throw failure("read", path);
  return std::nullopt;
}

Error ProjectFolder::failure(std::string_view action, std::string_view path) const {
  const auto* fix = errno == EILSEQ ? "That disk takes only names in UTF-8, so rename the file in the sandbox"
                                    : "Free space or mend the permissions there";
  const auto reason = std::generic_category().message(errno);
  const auto absolute = path.empty() ? root_ : join_path(root_, path);
  return {ErrorCode::storage_error,
          fmt::format("Cannot {} {}: {}. {}, and try again.", action, absolute, reason, fix),
          {{"path", absolute}, {"reason", reason}}};
}

}  // namespace sandbox::project

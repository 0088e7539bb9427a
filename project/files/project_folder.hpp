#pragma once

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::project {

/// A project on the host, in which no link is ever followed.
class ProjectFolder : public FileTree {
 public:
  /// Throws unless `root`, which had no link in it when the project was copied, is still such a folder.
  explicit ProjectFolder(std::string root);

  const std::string& root() const { return root_; }

  /// Invalid if it is missing, no folder or behind a link. Throws if it cannot be opened for another reason.
  Descriptor open_folder(std::string_view path) const;
  /// Likewise nothing.
  std::optional<FileInfo> look(const std::string& path) const;
  /// Whether the path has this content, whatever its mode; with no version, whether it has no file or link.
  bool holds(const std::string& path, const std::optional<FileVersion>& version);

  std::int64_t list(const std::vector<std::string>& folders,
                    const std::function<void(FileInfo)>& found) override;
  std::optional<Unread> read(const std::string& path, Links links, std::int64_t max_bytes,
                             const ByteSink& sink) override;

  /// For the system call that just failed.
  Error failure(std::string_view action, std::string_view path) const;

 private:
  std::string root_;
  Descriptor top_;
};

}  // namespace sandbox::project

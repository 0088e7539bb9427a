#pragma once

#include <stop_token>
#include <vector>

#include "backends/host/trees.hpp"
#include "core/backend/guest.hpp"

namespace sandbox::host {

/// Fills the workspace of a sandbox that has run nothing, as its guest would.
class WorkspaceWriter : public TreeSink {
 public:
  WorkspaceWriter(const std::string& root, std::string workspace, std::stop_token cancellation)
      : root_(root), workspace_(std::move(workspace)), cancellation_(std::move(cancellation)) {}

  void add(const FileInfo& info) override;
  void write(std::string_view bytes) override;
  void remove(const std::string& path) override;

  /// Once the sandbox has started, since a folder's mode may keep bubblewrap from a mount's place.
  void finish();

 private:
  void close_file();

  TreeMaker root_;
  std::string workspace_;
  std::stop_token cancellation_;
  FileInfo current_;
  Descriptor parent_;
  Descriptor file_;
  std::vector<FileInfo> folders_;
};

}  // namespace sandbox::host

#pragma once

#include <deque>
#include <map>

#include "guest/folder_scan.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {

/// Knows the fingerprints of the folders in which nothing has happened since it looked, so that a look need
/// not examine their files. No change escapes it:
///  - It watches each file too, since a folder's watch misses a write through a hard link elsewhere.
///  - It learns and answers only while no program runs, since a write through a mapping shows only when the
///    file is closed.
///  - It forgets all when events were lost, and works only where the watches are charged to nobody else.
class QuietFolders {
 public:
  /// Nothing if the folder is not known to be quiet. Call `catch_up` first.
  const FolderSummary* find(const std::string& path) const;
  bool is_watching() const { return static_cast<bool>(events_); }
  /// Takes the news. Call it only while no program runs.
  void catch_up(const Workspace& workspace);

  /// Has these watched, once the guest has time. Each must come after its parent.
  void wish_for(const std::vector<std::string>& folders);
  bool has_wishes() const { return !wanted_.empty(); }
  /// Does a few milliseconds of that. While a program runs, it drops the wishes.
  void tend(const Workspace& workspace, bool is_alone);

 private:
  struct Folder {
    /// Its place in `paths_`.
    std::uint32_t number = 0;
    std::optional<FolderSummary> summary;
  };

  bool start();
  void take_event(int watch, std::uint32_t mask, std::string_view name);
  bool add_watch(const std::string& path, std::uint32_t mask, std::uint32_t folder);
  void watch(const Workspace& workspace, const std::string& path);

  Descriptor events_;
  bool is_impossible_ = false;
  std::size_t most_watches_ = 0;
  ino_t top_ = 0;
  int top_watch_ = 0;
  /// Each is watched itself, as are all above it.
  std::map<std::string, Folder> folders_;
  std::vector<std::string> paths_;
  /// By watch descriptor, which the kernel counts up.
  std::vector<std::uint32_t> folder_of_watch_;
  std::deque<std::string> wanted_;
};

}  // namespace sandbox::guest

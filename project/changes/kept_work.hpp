#pragma once

#include <unordered_map>

#include "core/backend/guest.hpp"

namespace sandbox::project {

/// A workspace whose container may be gone, put together from what its guest copied and from what the store
/// had already. A file that neither has reads as too large, so it stays a change, with no content.
class RecoveredTree : public FileTree {
 public:
  RecoveredTree(KeptWork kept, const Baseline& baseline, const ChangeSet& saved, const Contents& contents);

  std::int64_t list(const std::vector<std::string>& folders,
                    const std::function<void(FileInfo)>& found) override;
  std::optional<Unread> read(const std::string& path, Links links, std::int64_t max_bytes,
                             const ByteSink& sink) override;

 private:
  struct Listed {
    std::int64_t size = 0;
    /// Null unless the store has its content.
    const FileVersion* stored = nullptr;
  };

  const FileVersion* find_stored(const FileInfo& file) const;

  KeptWork kept_;
  const Contents& contents_;
  /// As of the last save.
  std::unordered_map<std::string_view, const FileVersion*> by_path_;
  std::unordered_map<std::int64_t, const FileVersion*> by_stamp_;
  std::unordered_map<std::string, Listed> listed_;
};

}  // namespace sandbox::project

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "guest/shared/descriptor.hpp"

namespace sandbox::net {

/// Files that never change, in a folder that several servers may share, and that anyone may empty. The least
/// recently used go first. A failure only means that a file is not kept. Safe from any thread.
class DownloadCache {
 public:
  struct Entry {
    /// At the first of its bytes.
    Descriptor file;
    std::int64_t size = 0;
    /// It came with credentials, or from a private address.
    bool is_private = false;
  };

  /// An entry on its way in, which is discarded unless it is committed.
  class Draft {
   public:
    Draft(const DownloadCache& cache, const std::string& key, bool is_private);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { discard(); }

    void add(std::string_view bytes);
    void commit();

   private:
    void discard();

    const DownloadCache& cache_;
    std::string place_;
    std::string path_;
    Descriptor file_;
    std::int64_t size_ = 0;
    bool is_private_;
  };

  DownloadCache(std::string folder, std::int64_t max_bytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  std::optional<Entry> find(const std::string& key) const;

 private:
  std::string path_of(const std::string& key) const;
  void make_room(std::int64_t added_bytes) const;

  std::string folder_;
  std::int64_t max_bytes_;
};

}  // namespace sandbox::net

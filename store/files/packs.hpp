#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "store/files/draft.hpp"

// A pack is one file with many small contents, since making and flushing a file for each is most of the time
// of a first import. It never changes. It has the contents, then a record for each in the order of their
// digests (64 hex digits, an offset of 8 bytes, a size of 4), and then their count in 8 bytes.
namespace sandbox::store {

struct PackRecord {
  std::string digest;
  std::int64_t offset = 0;
  std::uint32_t size = 0;
};

class PackWriter {
 public:
  explicit PackWriter(std::string draft_prefix) : draft_(std::move(draft_prefix)) {}

  bool has(const std::string& digest) const { return digests_.contains(digest); }
  void add(const std::string& digest, std::string_view bytes);
  /// Writes nothing if it is empty. The pack counts among the thread's new contents.
  void publish(const std::string& folder) &&;

 private:
  Draft draft_;
  std::vector<PackRecord> records_;
  std::unordered_set<std::string> digests_;
  std::int64_t size_ = 0;
};

class Pack {
 public:
  /// One that cannot be read counts as empty.
  explicit Pack(std::string path);

  const std::string& path() const { return path_; }
  /// It could be read, and is no pack, as when a power cut came before its flush.
  bool is_torn() const { return is_torn_; }
  std::int64_t size() const { return size_; }

  std::optional<PackRecord> find(const std::string& digest);
  /// Nothing if it cannot be read.
  std::optional<std::vector<PackRecord>> records();
  /// Nothing if it is damaged, and then the pack loses its seal.
  std::optional<std::string> read(const PackRecord& record) const;
  /// If so, it survives a power cut once this thread has flushed its new contents. A damaged pack has none.
  bool has_whole(const std::string& digest);

 private:
  std::optional<std::string> bytes_at(std::int64_t offset, std::int64_t count) const;
  bool load_index();

  std::string path_;
  std::int64_t size_ = 0;
  std::int64_t count_ = 0;
  bool is_sealed_ = false;
  /// Known only once a pack with no seal was checked.
  std::optional<bool> is_intact_;
  bool is_torn_ = false;
  bool was_searched_ = false;
  /// From the second search on.
  std::string index_;
};

/// The packs that a folder has now, for one thread. It needs a lease on the contents.
class Packs {
 public:
  explicit Packs(std::string folder);

  bool has_whole(const Stored& content);

  /// Needs the lock on the contents instead. A pack is written anew once an eighth of it is unused. Returns
  /// how many bytes that freed.
  std::int64_t remove_unused(const std::function<bool(const std::string& digest)>& is_unused,
                             const std::string& draft_prefix, const std::function<void()>& before_removing);

 private:
  std::string folder_;
  /// The largest comes first, until `has_whole` has found a content in another.
  std::vector<Pack> packs_;
};

enum class Unreadable { missing, damaged };

/// It needs no lease.
tl::expected<std::string, Unreadable> read_from_packs(const std::string& folder, const std::string& digest);

}  // namespace sandbox::store

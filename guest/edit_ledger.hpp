#pragma once

#include <functional>
#include <map>
#include <optional>

#include <sys/stat.h>

#include "guest/shared/messages.hpp"
#include "guest/true_times.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Knows which edited files a command has opened since their edit, so that a test run on a stale build shows.
///
/// A file's access time tells that for free. But it does not move for a file in an image's layer or on some
/// mounts, and an engine moves it when it copies the sandbox. So a file that the ledger has heard of is
/// watched instead, and what the ledger knows is saved where a copy of the sandbox finds it.
class EditLedger {
 public:
  EditLedger(const Workspace& workspace, const TrueTimes& times);

  enum class Writer { agent, sync };
  void note_written(const std::string& path, Writer writer);

  /// For the guest's own reads, which do not count. `open` is given the flags to add.
  Descriptor open_unnoticed(const std::string& path, const std::function<Descriptor(int)>& open);

  /// Around reads that the guest makes in another process, with `O_NOATIME`.
  void stop_watching();
  void watch_again();

  /// No file counts as edited until it next changes. Deletions are kept.
  void forget();

  /// These are listed unasked from now on.
  void keep(const std::vector<std::string>& paths);

  /// Tells of `paths`, and of the files that are listed unasked.
  std::vector<wire::Edited> survey(const std::vector<std::string>& paths);

  /// The date of the file that an agent last wrote, which may be ahead of the clock that dates files.
  std::int64_t last_written_ns() const { return last_written_ns_; }

 private:
  using Use = wire::Edited::Use;

  /// One version of a file.
  struct Entry {
    std::string path;
    std::int64_t size = 0;
    std::int64_t modified_ns = 0;
    std::int64_t deleted_ns = 0;
    Use use = Use::unread;
    /// It may equal the baseline and still differ from what was built: it was synced, or an edit to it was
    /// read and may have been taken back.
    bool is_listed_unasked = false;
    int watch = -1;

    bool describes(const struct stat& file) const;

    static auto fields(auto& self) {
      return std::tie(self.path, self.size, self.modified_ns, self.deleted_ns, self.use,
                      self.is_listed_unasked);
    }
  };

  std::optional<struct stat> examine(const std::string& path) const;
  Use use_by_times(const struct stat& file) const;
  void begin_version(Entry& entry, const struct stat& file, Use use);
  void note_deleted(Entry& entry);
  void watch(Entry& entry);
  void unwatch(Entry& entry);
  void take_events();
  void save() const;

  const Workspace& workspace_;
  const TrueTimes& times_;
  std::map<std::string, Entry> entries_;
  std::int64_t last_written_ns_ = 0;
  std::int64_t forgotten_until_ns_ = 0;
  Descriptor events_;
  /// Paths by their watch.
  std::map<int, std::string> watched_;
};

}  // namespace sandbox::guest

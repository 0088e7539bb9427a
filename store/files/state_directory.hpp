#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/contents.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::store {

class Draft;

/// The right to change one experiment. The kernel releases it with this object, or with the process.
struct ExperimentLock {
  Descriptor file;
};

/// A sandbox's path as the host's copy has it. That travels in JSON, which cannot name one that is not UTF-8.
std::string host_name_of(const std::string& path);

/// The folder that holds all that is stored, which several servers may share.
class StateDirectory : public Contents {
 public:
  /// Makes the folder, private to this user, or throws STORAGE_ERROR.
  explicit StateDirectory(std::string path);

  const std::string& path() const { return path_; }

  static std::string database_in(const std::string& path) { return path + "/sandbox.db"; }
  std::string database_path() const { return database_in(path_); }

  /// For an experiment, or a snapshot that is being saved. Null if another holder has it. Never waits.
  std::shared_ptr<ExperimentLock> try_lock(const std::string& id) const;
  /// Likewise, the right to build the environment with this key, which is a digest.
  std::shared_ptr<ExperimentLock> try_lock_environment(const std::string& key) const;

  /// Says, for as long as it lives, that a person's command runs in the experiment's sandbox. Any number may.
  Descriptor mark_attended(const std::string& experiment_id) const;
  bool is_attended(const std::string& experiment_id) const;

  /// Says, for as long as it lives, that the experiment is being destroyed. Never waits.
  std::shared_ptr<Descriptor> mark_destroying(const std::string& experiment_id) const;
  void await_destroying(const std::string& experiment_id, const std::function<void()>& before_waiting) const;

  /// Waits until no other process is setting up the database.
  Descriptor lock_for_setup() const;

  /// The right to write to projects, and to move what merges start from. Waits for it.
  std::shared_ptr<Descriptor> lock_for_merging() const;

  /// Has the commits so far, and these contents, survive a power cut.
  void flush(const std::vector<std::string>& digests) const;

  /// Replaces a damaged copy. The content survives a power cut once this thread has called
  /// `flush_new_contents`.
  Stored put(const ByteSource& source) override;
  /// Throws STORAGE_ERROR, after `sink` has had the bytes, if they are not those that were stored.
  void read(const std::string& digest, const ByteSink& sink) const override;
  /// It may put contents into a pack, which `read` finds too. The same holds for flushing.
  std::unique_ptr<Intake> begin_intake(const std::string& project_path) override;
  /// As a file of its own, which is what `put` makes. False if that is missing, or is known to be damaged.
  bool has_whole(const Stored& content) const;
  /// The second half of `put`.
  void keep(Draft& draft, const Stored& content) const;

  /// Keeps all contents in place, also those that no row names yet or any more. Waits for a collection to
  /// end.
  std::shared_ptr<Descriptor> lease_contents() const;
  /// The right to remove contents; null while anyone holds a lease.
  std::shared_ptr<Descriptor> try_lock_contents() const;
  /// Needs that lock. Returns how many bytes that freed.
  std::int64_t remove_contents(const std::function<bool(const std::string& digest)>& is_unused) const;

  /// Names this server among those that share the folder.
  const std::string& writer_id() const { return writer_id_; }
  bool is_alive(const std::string& writer_id) const;

  /// Removes the half-written files of processes that have died.
  void remove_abandoned_drafts() const;

  std::string artifact_path(const std::string& experiment_id, const std::string& relative_path) const;
  std::string patch_path(const std::string& experiment_id) const {
    return path_ + "/patches/" + experiment_id + ".patch";
  }

  std::string packs_path() const { return path_ + "/packs"; }
  std::string stamps_path() const { return path_ + "/stamps"; }
  /// The folder of the download cache.
  std::string downloads_path() const { return path_ + "/downloads"; }

  /// Replaces one of those files, whole or not at all. Returns nothing if an earlier one is in the way.
  std::optional<Stored> save_file(const std::string& host_path, const ByteSource& source) const;

  /// For a program that must read, as a file, a content that `put` has stored.
  std::string content_path(const std::string& digest) const;
  /// A file or folder whose path starts so counts as a draft of this process.
  std::string draft_prefix() const { return path_ + "/drafts/" + writer_id_ + "-"; }

 private:
  void read_packed(const std::string& digest, const ByteSink& sink) const;
  Descriptor open_locks() const;
  std::shared_ptr<ExperimentLock> try_lock_byte(std::int64_t offset) const;
  Descriptor await_lock(std::int64_t offset, short type) const;

  std::string path_;
  /// Names this object's drafts, which are claimed for as long as the lock is held.
  std::string writer_id_;
  Descriptor writer_lock_;
};

}  // namespace sandbox::store

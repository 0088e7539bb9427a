#include "store/files/state_directory.hpp"

#include <filesystem>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/model/experiment.hpp"
#include "core/os/files.hpp"
#include "store/files/draft.hpp"
#include "store/files/flushing.hpp"
#include "store/files/intake.hpp"
#include "store/files/packs.hpp"

namespace sandbox::store {
namespace {

namespace fs = std::filesystem;
using os::IfTaken;

/// Each lock is one byte of an empty file, so there is nothing to clean up.
/// Byte 0 is for setting up, and the experiments' come next. Servers of different versions share these.
constexpr std::int64_t kFirstWriterLock = std::int64_t{1} << 49U;
constexpr std::int64_t kContentsLock = kFirstWriterLock - 1;
constexpr std::int64_t kMergingLock = kFirstWriterLock - 2;
constexpr std::int64_t kFirstAttendanceLock = std::int64_t{1} << 50U;
constexpr std::int64_t kFirstDestroyingLock = std::int64_t{1} << 51U;
constexpr std::int64_t kFirstEnvironmentLock = std::int64_t{1} << 52U;

std::int64_t number_of_experiment(const std::string& id) { return id_number(id, kExperimentPrefix).value(); }

/// A folder that cannot be read counts as empty.
void for_each_in(const fs::path& folder, const std::function<void(const fs::path&)>& visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    visit(entry->path());
  }
}

void make_private(const std::string& path) {
  std::error_code ignored;
  fs::create_directories(fs::path(path).parent_path(), ignored);
  struct stat status{};
  if ((::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) || ::stat((path + "/").c_str(), &status) != 0) {
    throw storage_error("create the state directory", path);
  }
  const bool is_private = (status.st_mode & 077) == 0;
  // Closing a folder that serves something else, such as /tmp, would break its other users.
  const bool is_ours_alone = (status.st_mode & S_ISVTX) == 0 &&
                             (fs::is_empty(path, ignored) || fs::exists(path + "/locks", ignored));
  if (status.st_uid != ::geteuid() || (!is_private && !is_ours_alone)) {
    throw Error(
        ErrorCode::storage_error,
        fmt::format("The state directory {} belongs to another user, or is shared with other files. Set "
                    "SANDBOX_MCP_STATE_DIR to a new folder of your own.",
                    path),
        {{"path", path}});
  }
  if (!is_private && ::chmod(path.c_str(), 0700) != 0) throw storage_error("make private", path);
}

/// Gives the digest of what `sink` got; nothing, with errno set, if the file cannot be read.
std::optional<std::string> read_and_hash(const std::string& path, const ByteSink& sink) {
  Digest hash(Digest::sha256);
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto take = [&](std::string_view bytes) {
    hash.add(bytes);
    sink(bytes);
  };
  if (!file || !read_all(file.get(), take)) return std::nullopt;
  return std::move(hash).hex();
}

Error unusable_content(const std::string& path, Unreadable fault) {
  return {ErrorCode::storage_error,
          fmt::format(
              "The stored content {} is {}, as can happen after a power cut or a disk fault, so no result "
              "is made from it. It is mended when the same bytes are stored again: create an experiment "
              "from the project as it was, or call again if a live sandbox has the file.",
              path, fault == Unreadable::damaged ? "damaged" : "missing"),
          {{"path", path}, {"reason", "damaged content"}}};
}

}  // namespace

std::string host_name_of(const std::string& path) {
  if (is_utf8(path)) return path;
  std::string escaped;
  for (const char byte : path) {
    escaped += static_cast<unsigned char>(byte) < 0x80 ? std::string(1, byte) : "%" + to_hex({&byte, 1});
  }
  return escaped;
}

StateDirectory::StateDirectory(std::string path) : path_(std::move(path)), writer_id_(new_id("")) {
  make_private(path_);
  writer_lock_ = open_locks();
  if (!os::lock_byte(writer_lock_.get(), IfTaken::fail,
                     kFirstWriterLock + id_number(writer_id_, "").value())) {
    throw storage_error("lock a file in", path_);
  }
  if (::mkdir((path_ + "/drafts").c_str(), 0700) != 0 && errno != EEXIST) {
    throw storage_error("write to", path_);
  }
}

Descriptor StateDirectory::open_locks() const {
  Descriptor file(::open((path_ + "/locks").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) throw storage_error("write to", path_);
  return file;
}

Descriptor StateDirectory::await_lock(std::int64_t offset, short type) const {
  auto file = open_locks();
  if (!os::lock_byte(file.get(), IfTaken::wait, offset, type)) throw storage_error("lock a file in", path_);
  return file;
}

std::shared_ptr<ExperimentLock> StateDirectory::try_lock(const std::string& id) const {
  const auto number = id_number(id, id.starts_with(kSnapshotPrefix) ? kSnapshotPrefix : kExperimentPrefix);
  if (!number) throw experiment_not_found(id);
  return try_lock_byte(1 + *number);
}

std::shared_ptr<ExperimentLock> StateDirectory::try_lock_environment(const std::string& key) const {
  return try_lock_byte(kFirstEnvironmentLock + id_number(key.substr(0, 12), "").value());
}

std::shared_ptr<ExperimentLock> StateDirectory::try_lock_byte(std::int64_t offset) const {
  auto file = open_locks();
  if (os::lock_byte(file.get(), IfTaken::fail, offset)) {
    return std::make_shared<ExperimentLock>(ExperimentLock{std::move(file)});
  }
  if (errno != EAGAIN && errno != EACCES) throw storage_error("lock a file in", path_);
  return nullptr;
}

Descriptor StateDirectory::mark_attended(const std::string& experiment_id) const {
  return await_lock(kFirstAttendanceLock + number_of_experiment(experiment_id), F_RDLCK);
}

bool StateDirectory::is_attended(const std::string& experiment_id) const {
  return !os::lock_byte(open_locks().get(), IfTaken::fail,
                        kFirstAttendanceLock + number_of_experiment(experiment_id));
}

std::shared_ptr<Descriptor> StateDirectory::mark_destroying(const std::string& experiment_id) const {
  auto file = std::make_shared<Descriptor>(open_locks());
  // It only words another's error, so a destroy goes ahead without it.
  os::lock_byte(file->get(), IfTaken::fail, kFirstDestroyingLock + number_of_experiment(experiment_id));
  return file;
}

void StateDirectory::await_destroying(const std::string& experiment_id,
                                      const std::function<void()>& before_waiting) const {
  const auto offset = kFirstDestroyingLock + number_of_experiment(experiment_id);
  if (os::lock_byte(open_locks().get(), IfTaken::fail, offset, F_RDLCK)) return;
  before_waiting();
  os::lock_byte(open_locks().get(), IfTaken::wait, offset, F_RDLCK);
}

Descriptor StateDirectory::lock_for_setup() const { return await_lock(0, F_WRLCK); }

std::shared_ptr<Descriptor> StateDirectory::lock_for_merging() const {
  return std::make_shared<Descriptor>(await_lock(kMergingLock, F_WRLCK));
}

void StateDirectory::flush(const std::vector<std::string>& digests) const {
  // SQLite locks its other two files, and closing one of those would drop its locks.
  std::set<std::string> paths{path_};
  if (const auto log = database_path() + "-wal"; ::access(log.c_str(), F_OK) == 0) paths.insert(log);
  for (const auto& digest : digests) {
    const auto path = content_path(digest);
    // A pack is on disk before any record names its contents.
    if (::access(path.c_str(), F_OK) != 0) {
      read_packed(digest, [](std::string_view /*bytes*/) {});
      continue;
    }
    paths.insert({path, fs::path(path).parent_path(), path_ + "/contents"});
  }
  for (const auto& path : paths) {
    if (!flush_path(path)) throw storage_error("flush", path);
  }
}

std::string StateDirectory::content_path(const std::string& digest) const {
  return fmt::format("{}/contents/{}/{}", path_, digest.substr(0, 2), digest.substr(2));
}

Stored StateDirectory::put(const ByteSource& source) {
  Draft draft(draft_prefix());
  auto stored = draft.fill(source);
  if (!stored.digest.empty() && !has_whole(stored)) keep(draft, stored);
  return stored;
}

void StateDirectory::keep(Draft& draft, const Stored& content) const {
  const auto path = content_path(content.digest);
  if (!draft.publish(path)) throw storage_error("create", path);
  note_new_content(path);
}

std::unique_ptr<Intake> StateDirectory::begin_intake(const std::string& project_path) {
  return make_intake(*this, project_path);
}

bool StateDirectory::has_whole(const Stored& content) const {
  const auto path = content_path(content.digest);
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || status.st_size != content.size) return false;
  if (is_sealed(status)) return true;
  if (read_and_hash(path, [](std::string_view /*bytes*/) {}) != content.digest) return false;
  note_new_content(path);
  return true;
}

void StateDirectory::read(const std::string& digest, const ByteSink& sink) const {
  const auto path = content_path(digest);
  const auto found = read_and_hash(path, sink);
  if (found == digest) return;
  if (!found && errno != ENOENT) throw storage_error("read", path);
  if (!found) return read_packed(digest, sink);
  // An intake does not store again what a pack has.
  read_from_packs(packs_path(), digest) ? void(::unlink(path.c_str())) : break_seal(path);
  throw unusable_content(path, Unreadable::damaged);
}

void StateDirectory::read_packed(const std::string& digest, const ByteSink& sink) const {
  const auto bytes = read_from_packs(packs_path(), digest);
  if (!bytes) throw unusable_content(content_path(digest), bytes.error());
  if (!bytes->empty()) sink(*bytes);
}

std::shared_ptr<Descriptor> StateDirectory::lease_contents() const {
  return std::make_shared<Descriptor>(await_lock(kContentsLock, F_RDLCK));
}

std::shared_ptr<Descriptor> StateDirectory::try_lock_contents() const {
  auto file = std::make_shared<Descriptor>(open_locks());
  return os::lock_byte(file->get(), IfTaken::fail, kContentsLock) ? file : nullptr;
}

std::int64_t StateDirectory::remove_contents(
    const std::function<bool(const std::string& digest)>& is_unused) const {
  std::int64_t freed = 0;
  // A power cut must not bring back a row that names what has gone.
  const std::function<void()> flush_once = [this, is_flushed = false]() mutable {
    if (!std::exchange(is_flushed, true)) flush({});
  };
  for_each_in(path_ + "/contents", [&](const fs::path& folder) {
    for_each_in(folder, [&](const fs::path& file) {
      if (!is_unused(folder.filename().string() + file.filename().string())) return;
      flush_once();
      struct stat status{};
      if (::stat(file.c_str(), &status) == 0 && ::unlink(file.c_str()) == 0) freed += status.st_size;
    });
    // Succeeds only if it is empty.
    ::rmdir(folder.c_str());
  });
  for_each_in(stamps_path(), [&](const fs::path& file) {
    if (!has_useful_stamps(file, is_unused)) ::unlink(file.c_str());
  });
  return freed + Packs(packs_path()).remove_unused(is_unused, draft_prefix(), flush_once);
}

bool StateDirectory::is_alive(const std::string& writer_id) const {
  return os::is_byte_locked(open_locks().get(), kFirstWriterLock + id_number(writer_id, "").value_or(0));
}

void StateDirectory::remove_abandoned_drafts() const {
  const auto locks = open_locks();
  for_each_in(path_ + "/drafts", [&](const fs::path& draft) {
    const auto name = draft.filename().string();
    const auto writer = id_number(name.substr(0, name.find('-')), "");
    std::error_code ignored;
    if (writer && os::lock_byte(locks.get(), IfTaken::fail, kFirstWriterLock + *writer))
      fs::remove_all(draft, ignored);
  });
}

std::string StateDirectory::artifact_path(const std::string& experiment_id,
                                          const std::string& relative_path) const {
  return fmt::format("{}/artifacts/{}/{}", path_, experiment_id, host_name_of(relative_path));
}

std::optional<Stored> StateDirectory::save_file(const std::string& host_path,
                                                const ByteSource& source) const {
  Draft draft(draft_prefix());
  auto stored = draft.fill(source);
  if (stored.digest.empty()) return stored;
  const bool replaces = ::access(host_path.c_str(), F_OK) == 0;
  if (replaces) draft.flush();
  if (!draft.publish(host_path)) return std::nullopt;
  note_new_content(host_path);
  return stored;
}

}  // namespace sandbox::store

#include "store/schema.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "store/files/draft.hpp"
#include "store/files/reserve.hpp"
#include "store/migrations.hpp"

namespace sandbox::store {
namespace {

/// "SBMC", in the file's header.
constexpr std::int64_t kApplicationId = 0x53424D43;

std::size_t usable_version(Database& database, const std::string& path) {
  const auto version = database.value<std::size_t>("PRAGMA user_version");
  const bool is_empty = database.value<int>("SELECT count(*) FROM sqlite_schema") == 0;
  const bool is_ours = database.value<std::int64_t>("PRAGMA application_id") == kApplicationId;
  if (!is_empty && !is_ours) {
    database.leave_untouched();
    throw Error(
        ErrorCode::storage_error,
        fmt::format("{} was written by another program, such as the Python sandbox-mcp, and was left as it "
                    "is. Move it aside, or set SANDBOX_MCP_STATE_DIR to another folder.",
                    path),
        {{"path", path}});
  }
  check_format(database);
  return version;
}

std::shared_ptr<Database> open_and_migrate(const std::string& path) {
  // SQLite gives its other files this one's mode. Exclusive, as closing an existing file would drop its
  // locks.
  if (!Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) && errno != EEXIST) {
    throw storage_error("create", path);
  }
  auto database = std::make_shared<Database>(path);
  auto version = usable_version(*database, path);
  // Only a new file takes this, which lets `shrink` work without a second copy of the database.
  if (version == 0) database->run_script("PRAGMA auto_vacuum = INCREMENTAL");
  // Or the log would stay as long as its largest transaction.
  database->run_script("PRAGMA journal_size_limit = 8000000");
  // Some builds zero the pages of deleted rows, which takes as much room in the log as the rows had.
  database->run_script("PRAGMA secure_delete = FAST");
  // Only macOS needs it, where a plain flush stops at the disk's cache.
  database->run_script("PRAGMA fullfsync = ON");
  // NORMAL: a commit survives a killed process, and only a power cut can undo the last few.
  database->run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  for (; version < kMigrations.size(); ++version) {
    database->transaction(Access::write, [&] {
      database->run_script(kMigrations.at(version));
      database->run_script(
          fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, version + 1));
    });
  }
  // Not before, or a migration that rebuilds a table would delete the rows that refer to it.
  database->run_script("PRAGMA foreign_keys = ON");
  return database;
}

}  // namespace

void check_format(Database& database) {
  const auto version = database.value<std::size_t>("PRAGMA user_version");
  if (version <= kMigrations.size()) return;
  database.leave_untouched();
  throw Error(ErrorCode::storage_error,
              fmt::format("{} has format {}, and this version reads up to {}; it was left as it is. Upgrade "
                          "sandbox-mcp and start it again, or set SANDBOX_MCP_STATE_DIR to another folder.",
                          database.path(), version, kMigrations.size()),
              {{"path", database.path()}});
}

std::shared_ptr<Database> open_database(const StateDirectory& directory) {
  // Two servers often start together, and switching to WAL does not wait for locks.
  const auto alone = directory.lock_for_setup();
  try {
    auto database = open_and_migrate(directory.database_path());
    keep_reserve(directory.path());
    return database;
  } catch (const Error& error) {
    if (!may_pass(error)) throw;
    const BorrowedReserve room(directory.path());
    return open_and_migrate(directory.database_path());
  }
}

std::string instance_id(Database& database) { return database.value<std::string>("SELECT id FROM instance"); }

}  // namespace sandbox::store

#include "store/database.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <sqlite3.h>

#include "core/base/text.hpp"
#include "store/files/draft.hpp"

namespace sandbox::store {
namespace {

/// Other servers' transactions are short; the longest stores a large project's baseline.
constexpr int kPatienceMs = 20'000;
/// A checkpoint keeps all writers out while it waits for readers.
constexpr int kCheckpointPatienceMs = 200;

Error failure(sqlite3* connection) {
  const char* file = sqlite3_db_filename(connection, "main");
  const std::string path = file != nullptr ? file : "";
  const std::string reason = sqlite3_errmsg(connection);
  const int code = sqlite3_errcode(connection);
  const bool is_full =
      code == SQLITE_FULL || sqlite3_extended_errcode(connection) == SQLITE_IOERR_SHMSIZE ||
      ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && is_shortage(sqlite3_system_errno(connection)));
  const bool is_busy = code == SQLITE_BUSY || code == SQLITE_PROTOCOL || code == SQLITE_NOMEM;
  const auto* fix =
      code == SQLITE_CORRUPT || code == SQLITE_NOTADB
          ? "If the file is damaged, move it aside or set SANDBOX_MCP_STATE_DIR to another folder."
      : is_full ? "Free space there, as `sandbox-mcp prune` does, and call again."
                : "Check the free space and permissions there, and call again.";
  return {ErrorCode::storage_error,
          fmt::format("The database {} failed: {}. {}", path, reason, fix),
          {{"path", path}, {"reason", reason}},
          is_full || is_busy ? Cause::store_full_or_busy : Cause::other};
}

/// SQLite reads a null pointer as NULL, not as empty.
const char* never_null(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Statement::~Statement() {
  if (handle_ == nullptr) return;
  sqlite3_reset(handle_);
  sqlite3_clear_bindings(handle_);
}

void Statement::check(int status) const {
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) {
    throw failure(sqlite3_db_handle(handle_));
  }
}

void Statement::bind_null() { check(sqlite3_bind_null(handle_, ++bound_)); }
void Statement::bind_value(std::int64_t value) { check(sqlite3_bind_int64(handle_, ++bound_, value)); }
void Statement::bind_value(double value) { check(sqlite3_bind_double(handle_, ++bound_, value)); }

void Statement::bind_value(std::string_view text) {
  check(sqlite3_bind_text64(handle_, ++bound_, never_null(text), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind_value(Blob blob) {
  check(sqlite3_bind_blob64(handle_, ++bound_, never_null(blob.bytes), blob.bytes.size(), SQLITE_TRANSIENT));
}

bool Statement::next() {
  column_ = 0;
  const int status = sqlite3_step(handle_);
  check(status);
  return status == SQLITE_ROW;
}

bool Statement::skip_null() {
  const bool is_null = sqlite3_column_type(handle_, column_) == SQLITE_NULL;
  if (is_null) ++column_;
  return is_null;
}

std::int64_t Statement::get_integer() { return sqlite3_column_int64(handle_, column_++); }
double Statement::get_real() { return sqlite3_column_double(handle_, column_++); }

std::string Statement::get_bytes() {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_, column_));
  const auto size = static_cast<std::size_t>(sqlite3_column_bytes(handle_, column_++));
  return size == 0 ? std::string() : std::string(bytes, size);
}

Database::Database(const std::string& path) : path_(path), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) throw failure(opened);
  sqlite3_busy_timeout(opened, kPatienceMs);
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void Database::leave_untouched() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

sqlite3_stmt* Database::prepare(const std::string& sql, std::size_t values) {
  auto& statement = statements_[sql];
  if (statement != nullptr) return statement;
  auto text = sql;
  if (const auto gap = text.find("(...)"); gap != std::string::npos) {
    const auto placed = static_cast<std::size_t>(std::ranges::count(text, '?'));
    text.replace(gap + 1, 3, join(std::vector<std::string>(values - placed, "?"), ", "));
  }
  if (sqlite3_prepare_v3(connection_.get(), text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement,
                         nullptr) != SQLITE_OK) {
    throw failure(connection_.get());
  }
  return statement;
}

std::string Database::to_stored_path(const std::string& host_path) const {
  const auto folder = to_host_path("");
  return host_path.starts_with(folder) ? host_path.substr(folder.size()) : host_path;
}

std::string Database::to_host_path(const std::string& stored) const {
  return stored.starts_with('/') ? stored : path_.substr(0, path_.rfind('/') + 1) + stored;
}

void Database::run_script(const std::string& sql) {
  if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw failure(connection_.get());
  }
}

void Database::transaction(Access access, const std::function<void()>& work) {
  // A reader that turns writer midway cannot wait for the lock, so writers take it first.
  run(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN");
  try {
    work();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
  if (!std::exchange(is_shrinking_, false)) return;
  // Only a checkpoint cuts the files short. If a reader is in its way, a later one does.
  sqlite3_busy_timeout(connection_.get(), kCheckpointPatienceMs);
  sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(connection_.get(), kPatienceMs);
}

void Database::drop_cache() { sqlite3_db_release_memory(connection_.get()); }

std::int64_t Database::shrink(std::int64_t most_pages) {
  const auto size = [this] {
    return value<std::int64_t>("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  };
  const auto before = size();
  if (most_pages > 0) run_script(fmt::format("PRAGMA incremental_vacuum({})", most_pages));
  is_shrinking_ = true;
  return before - size();
}

}  // namespace sandbox::store

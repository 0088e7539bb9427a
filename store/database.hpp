#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/time.hpp"
#include "store/json_columns.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace sandbox::store {

/// Bytes to be stored as a BLOB.
struct Blob {
  std::string_view bytes;
};

/// How many columns a value takes: a tuple stands for its elements.
template <class T>
inline constexpr std::size_t kWidth = 1;
template <class... Ts>
inline constexpr std::size_t kWidth<std::tuple<Ts...>> = sizeof...(Ts);

/// A prepared statement in use. Failures throw STORAGE_ERROR.
class Statement {
 public:
  explicit Statement(sqlite3_stmt* handle) : handle_(handle) {}
  Statement(Statement&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Statement();

  template <class T>
  void bind(const T& value) {
    if constexpr (requires { value.has_value(); }) {
      value ? bind(*value) : bind_null();
    } else if constexpr (kWidth<T> > 1) {
      std::apply([this](const auto&... each) { (this->bind(each), ...); }, value);
    } else if constexpr (NamedEnum<T>) {
      bind_value(name_of(value));
    } else if constexpr (std::same_as<T, Timestamp>) {
      bind(value.time_since_epoch().count());
    } else if constexpr (std::integral<T>) {
      bind_value(static_cast<std::int64_t>(value));
    } else if constexpr (requires { to_column(value); }) {
      bind_value(to_column(value));
    } else {
      bind_value(value);
    }
  }

  /// Moves to the next row, if there is one.
  bool next();

  /// Reads the row's next columns, left to right.
  template <class... Ts>
  void read(Ts&&... values) {
    (read_one(values), ...);
  }

  template <class T>
  T get() {
    T value{};
    read(value);
    return value;
  }

  /// A `T` for each row. `places(item)` ties the members that the columns are read into.
  template <class T, class Places = std::identity>
  std::vector<T> list(Places places = {}) {
    std::vector<T> items;
    while (next()) read(places(items.emplace_back()));
    return items;
  }

 private:
  template <class T>
  void read_one(T& value) {
    if constexpr (requires { value.has_value(); }) {
      skip_null() ? value.reset() : read(value.emplace());
    } else if constexpr (kWidth<T> > 1) {
      std::apply([this](auto&... each) { this->read(each...); }, value);
    } else if constexpr (NamedEnum<T>) {
      value = parse_name<T>(get_bytes()).value();
    } else if constexpr (std::same_as<T, Timestamp>) {
      value = Timestamp(std::chrono::milliseconds(get_integer()));
    } else if constexpr (std::integral<T>) {
      value = static_cast<T>(get_integer());
    } else if constexpr (std::floating_point<T>) {
      value = get_real();
    } else if constexpr (std::same_as<T, std::string>) {
      value = get_bytes();
    } else {
      from_column(get_bytes(), value);
    }
  }

  void bind_null();
  void bind_value(std::int64_t value);
  void bind_value(double value);
  void bind_value(std::string_view text);
  void bind_value(Blob blob);
  void check(int status) const;

  bool skip_null();
  std::int64_t get_integer();
  double get_real();
  std::string get_bytes();

  sqlite3_stmt* handle_;
  int bound_ = 0;
  int column_ = 0;
};

template <class T>
std::optional<T> first_of(std::vector<T> rows) {
  return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
}

enum class Access { read, write };

/// One SQLite connection, for one thread at a time.
class Database {
 public:
  explicit Database(const std::string& path);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const std::string& path() const { return path_; }

  /// For a file that is not ours to change. Closing would otherwise move its log into it.
  void leave_untouched();

  /// A file in the state directory is stored by its path from there, so that the directory can be moved.
  std::string to_stored_path(const std::string& host_path) const;
  std::string to_host_path(const std::string& stored) const;

  /// Values only ever travel as parameters. Each text is prepared once. In it, `(...)` is filled with a `?`
  /// for each value that the text has no `?` for, so one text always takes the same number of values.
  template <class... Ts>
  Statement query(const std::string& sql, const Ts&... values) {
    Statement statement(prepare(sql, (kWidth<Ts> + ... + 0)));
    (statement.bind(values), ...);
    return statement;
  }

  template <class... Ts>
  void run(const std::string& sql, const Ts&... values) {
    query(sql, values...).next();
  }

  /// The first column of the first row, or `T()` if there is no row.
  template <class T, class... Ts>
  T value(const std::string& sql, const Ts&... values) {
    auto rows = query(sql, values...);
    return rows.next() ? rows.template get<T>() : T();
  }

  /// The first column of every row.
  template <class... Ts>
  std::vector<std::string> strings(const std::string& sql, const Ts&... values) {
    return query(sql, values...).template list<std::string>();
  }

  void run_script(const std::string& sql);

  /// Commits all of `work`, or none of it if it throws.
  void transaction(Access access, const std::function<void()>& work);

  /// Has this transaction give the room of deleted rows back to the file system. Returns how many bytes.
  /// Each page that it moves takes room in the log first. With no pages, only the log is emptied.
  std::int64_t shrink(std::int64_t most_pages = INT32_MAX);

  void drop_cache();

 private:
  sqlite3_stmt* prepare(const std::string& sql, std::size_t values);

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_map<std::string, sqlite3_stmt*> statements_;
  bool is_shrinking_ = false;
};

}  // namespace sandbox::store

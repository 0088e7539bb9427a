#pragma once

#include <string>
#include <vector>

#include "app/cli/console.hpp"
#include "core/model/files.hpp"

// Turning values into aligned text.
namespace sandbox::app::cli {

/// Printable text in at most `width` columns, ending in an ellipsis if it was cut.
std::string fit(std::string_view text, std::size_t width);

struct Cell {
  /// Anybody's: the table escapes it.
  std::string text;
  Style style = Style::plain;
};

class Table {
 public:
  struct Column {
    /// If no column has one, there is no line of titles.
    std::string title;
    /// How far it may be cut to fit a terminal; 0 for never.
    std::size_t least_width = 0;
    bool aligns_right = false;
  };

  explicit Table(std::vector<Column> columns, std::string indent = "");

  void add(std::vector<Cell> row);
  /// Columns that are empty throughout take no room.
  void print(const Output& output) const;

 private:
  std::vector<std::size_t> widths(const Output& output) const;

  std::vector<Column> columns_;
  std::string indent_;
  std::vector<std::vector<Cell>> rows_;
};

/// Such as `2 files changed, +10 -3`.
std::string describe(const ChangeStats& stats);
/// A row of `change_table`: `modified  src/a.c  +10  -3`, and `remark` after it.
std::vector<Cell> change_row(const Change& change, Cell remark = {});
/// Paths are never cut.
Table change_table();

/// Such as `340ms`, `2.5s` or `3m 20s`.
std::string format_duration(std::int64_t milliseconds);
/// Such as `5m ago`.
std::string format_age(Timestamp time);

}  // namespace sandbox::app::cli

#include "app/cli/layout.hpp"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <ranges>

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sandbox::app::cli {
namespace {

constexpr std::size_t kGap = 2;
/// A wider cell that may not be cut sticks out, so that one long path does not spread all the rows.
constexpr std::size_t kWidestAligned = 60;

struct Measured {
  std::size_t bytes = 0;
  std::size_t width = 0;
};

/// The longest start of `text` that takes at most `most` columns.
Measured measure(std::string_view text, std::size_t most = SIZE_MAX) {
  // Output is UTF-8 whatever the person's locale says.
#ifdef __APPLE__
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "UTF-8", nullptr);
#else
  static const locale_t utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
#endif
  const locale_t usual = ::uselocale(utf8);
  Measured start;
  while (start.bytes < text.size()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    const auto rest = text.substr(start.bytes);
    const auto length = std::mbrtowc(&character, rest.data(), rest.size(), &state);
    const bool is_valid = length > 0 && length <= rest.size();
    const int known_width = is_valid ? ::wcwidth(character) : -1;
    const auto width = start.width + (known_width < 0 ? 1 : static_cast<std::size_t>(known_width));
    if (width > most) break;
    start = {start.bytes + (is_valid ? length : 1), width};
  }
  ::uselocale(usual);
  return start;
}

}  // namespace

std::string fit(std::string_view text, std::size_t width) {
  if (measure(text, width).bytes == text.size()) return std::string(text);
  return width == 0 ? "" : std::string(text.substr(0, measure(text, width - 1).bytes)) + "…";
}

Table::Table(std::vector<Column> columns, std::string indent)
    : columns_(std::move(columns)), indent_(std::move(indent)) {
  if (std::ranges::all_of(columns_, [](const Column& column) { return column.title.empty(); })) return;
  auto& titles = rows_.emplace_back();
  for (const auto& column : columns_) titles.push_back({column.title, Style::bold});
}

void Table::add(std::vector<Cell> row) {
  row.resize(columns_.size());
  for (auto& cell : row) cell.text = printable(cell.text);
  rows_.push_back(std::move(row));
}

std::vector<std::size_t> Table::widths(const Output& output) const {
  std::vector<std::size_t> widths(columns_.size());
  const auto room = output.columns().value_or(SIZE_MAX - kGap);
  auto total = indent_.size();
  for (std::size_t at = 0; at < widths.size(); ++at) {
    for (const auto& row : rows_) widths[at] = std::max(widths[at], measure(row[at].text).width);
    widths[at] = std::min(widths[at], columns_[at].least_width > 0 ? room : kWidestAligned);
    if (widths[at] > 0) total += widths[at] + kGap;
  }
  const auto slack = [&](std::size_t at) {
    const auto least = columns_[at].least_width;
    return least == 0 || widths[at] < least ? 0 : widths[at] - least;
  };
  for (; total > room + kGap; --total) {
    const auto loosest = std::ranges::max(std::views::iota(std::size_t{0}, widths.size()), {}, slack);
    if (slack(loosest) == 0) break;
    --widths[loosest];
  }
  return widths;
}

void Table::print(const Output& output) const {
  const auto width_of = widths(output);
  std::string lines;
  for (const auto& row : rows_) {
    lines += indent_;
    // Written only if something follows it.
    std::size_t padding = 0;
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (width_of[at] == 0) continue;
      const auto text = columns_[at].least_width > 0 ? fit(row[at].text, width_of[at]) : row[at].text;
      const auto spare = width_of[at] - std::min(width_of[at], measure(text).width);
      if (columns_[at].aligns_right) padding += spare;
      if (!text.empty())
        lines.append(std::exchange(padding, 0), ' ').append(output.paint(row[at].style, text));
      padding += kGap + (columns_[at].aligns_right ? 0 : spare);
    }
    lines += '\n';
  }
  output.write(lines);
}

std::string describe(const ChangeStats& stats) {
  return fmt::format("{} changed, +{} -{}", counted(stats.files_changed(), "file"), stats.insertions,
                     stats.deletions);
}

std::vector<Cell> change_row(const Change& change, Cell remark) {
  constexpr std::array kStyles{Style::yellow, Style::green, Style::red};
  const auto count = [](char sign, std::int64_t lines) {
    return lines > 0 ? sign + std::to_string(lines) : "";
  };
  return {{name_of(change.type()), kStyles.at(static_cast<std::size_t>(change.type()))},
          {change.path},
          change.binary ? Cell{"binary"} : Cell{count('+', change.insertions), Style::green},
          {count('-', change.deletions), Style::red},
          std::move(remark)};
}

Table change_table() { return Table({{}, {}, {.aligns_right = true}, {.aligns_right = true}, {}}, "  "); }

std::string format_duration(std::int64_t milliseconds) {
  const auto seconds = milliseconds / 1000;
  if (seconds == 0) return fmt::format("{}ms", milliseconds);
  if (seconds < 60) return fmt::format("{}.{}s", seconds, milliseconds % 1000 / 100);
  if (seconds < 3600) return fmt::format("{}m {}s", seconds / 60, seconds % 60);
  return fmt::format("{}h {}m", seconds / 3600, seconds % 3600 / 60);
}

std::string format_age(Timestamp time) {
  const auto seconds = std::max<std::int64_t>(0, (current_time() - time).count() / 1000);
  if (seconds < 60) return fmt::format("{}s ago", seconds);
  if (seconds < 3600) return fmt::format("{}m ago", seconds / 60);
  if (seconds < 172'800) return fmt::format("{}h ago", seconds / 3600);
  return fmt::format("{}d ago", seconds / 86'400);
}

}  // namespace sandbox::app::cli

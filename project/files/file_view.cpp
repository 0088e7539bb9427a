#include "project/files/file_view.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
#include "core/base/base64.hpp"
#include "core/base/file_formats.hpp"
#include "core/base/image_check.hpp"
#include "core/base/paths.hpp"
#include "project/files/too_many_files.hpp"
#include "project/files/unusable_file.hpp"

namespace sandbox::project {
namespace {

constexpr auto kNoLimit = std::numeric_limits<std::int64_t>::max();
/// Models take images of up to 5 MB, in base 64.
constexpr std::int64_t kMaxImageBytes = 3584 * kKiB;
constexpr std::int64_t kListedByDefault = 1000;

/// Ends a read that has what it needs.
struct Enough {};

std::optional<Unread> read_enough(const std::string& path, std::int64_t max_bytes, Guest& guest,
                                  const ByteSink& sink) try {
  return guest.read(path, Links::follow, max_bytes, sink);
} catch (const Enough&) {
  return std::nullopt;
}

class LinePicker {
 public:
  LinePicker(const LineRange& range, std::int64_t max_bytes)
      : first_(range.start_line.value_or(1)),
        last_(range.line_count ? first_ + *range.line_count - 1 : kNoLimit),
        max_bytes_(static_cast<std::size_t>(max_bytes)) {}

  /// Returns whether it wants more.
  bool take(std::string_view bytes) {
    while (!bytes.empty() && line_ <= last_ && !overflowed()) {
      const auto piece = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
      bytes.remove_prefix(piece.size());
      if (line_ >= first_) text_ += piece;
      lines_seen_ = line_;
      if (piece.ends_with('\n')) ++line_;
    }
    return line_ <= last_ && !overflowed();
  }

  bool overflowed() const { return text_.size() > max_bytes_; }
  bool is_utf8_so_far() const { return is_utf8(overflowed() ? whole_characters(text_) : text_); }

  FileView finish() const {
    if (first_ > std::max<std::int64_t>(lines_seen_, 1)) {
      throw bad_argument("start_line", fmt::format("is past the end, which comes after {}. Give a lower one",
                                                   counted(lines_seen_, "line")));
    }
    if (!overflowed()) return {to_utf8(text_)};
    auto text = utf8_head(text_, max_bytes_);
    const auto whole_lines = std::ranges::count(text, '\n');
    if (whole_lines == 0) {
      return {.text = to_utf8(text),
              .warning = fmt::format("Line {} is cut. Read the rest with execute_experiment (cut or tail).",
                                     first_)};
    }
    text = text.substr(0, text.rfind('\n') + 1);
    return {
        .text = to_utf8(text),
        .warning = fmt::format("No more fits one result. Go on with start_line {}.", first_ + whole_lines)};
  }

 private:
  std::int64_t first_;
  std::int64_t last_;
  std::size_t max_bytes_;
  std::int64_t line_ = 1;
  std::int64_t lines_seen_ = 0;
  std::string text_;
};

/// One line, whatever the name holds.
std::string listing_line(const FileInfo& file) {
  auto line = std::string(base_name(file.path));
  if (file.kind == FileKind::folder) line += '/';
  if (file.kind == FileKind::link) line += " -> " + abbreviate(file.link_target, 255);
  if (file.kind == FileKind::file) line += fmt::format(" ({})", format_byte_size(file.size));
  std::ranges::replace_if(line, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, '?');
  return line + "\n";
}

FileView list_folder(const std::string& folder, LineRange range, Guest& guest, const Settings& settings) {
  std::vector<std::string> lines;
  guest.list({folder}, [&](const FileInfo& file) {
    if (std::ssize(lines) >= settings.max_project_files) throw too_many_files(settings);
    lines.push_back(listing_line(file));
  });
  if (lines.empty()) return {"(an empty folder)\n"};
  std::ranges::sort(lines);
  LinePicker picker({range.start_line, range.line_count.value_or(kListedByDefault)},
                    settings.max_diff_file_bytes);
  for (const auto& line : lines) picker.take(line);
  auto view = picker.finish();
  const auto next = range.start_line.value_or(1) + kListedByDefault;
  if (!view.warning && !range.line_count && next <= std::ssize(lines)) {
    view.warning = fmt::format("The folder holds {} names. Go on with start_line {}.", lines.size(), next);
  }
  return view;
}

std::int64_t size_in_sandbox(const std::string& path, Guest& guest) {
  return guest.read(path, Links::follow, 0, [](std::string_view /*nothing*/) {}).value_or(Unread{}).size;
}

FileView view_text(const LinePicker& lines) {
  auto view = lines.finish();
  if (lines.is_utf8_so_far()) return view;
  view.warning =
      "This text is not UTF-8, so U+FFFD stands for some of its bytes. Change it with edit_sandbox_file, "
      "which keeps them, and not by writing it anew." +
      (view.warning ? " " + *view.warning : "");
  return view;
}

FileView view_binary(const std::string& path, const FileFormat& format, std::string bytes, Guest& guest) {
  const bool is_whole = format.is_viewable && std::ssize(bytes) <= kMaxImageBytes;
  const auto size = is_whole ? std::ssize(bytes) : size_in_sandbox(path, guest);
  FileView view{fmt::format("A binary file of {} ({}).", format_byte_size(size), format.mime_type)};
  const auto fault = is_whole ? why_not_shown(format.mime_type, bytes) : std::nullopt;
  if (is_whole && !fault) view.image = {std::string(format.mime_type), std::move(bytes)};
  if (fault) view.text += fmt::format(" It is not shown, since {}.", *fault);
  if (!is_whole && format.is_viewable) view.text += " It is too large to show as an image.";
  if (!view.image) view.text += " Examine it with execute_experiment, or take it with collect_artifacts.";
  return view;
}

}  // namespace

FileView view_path(const std::string& path, const LineRange& range, const std::string& workspace,
                   Guest& guest, const Settings& settings) {
  const auto absolute = join_path(workspace, path);
  // A bound on the search for a line, which a sandbox could otherwise feed for ever.
  const auto most_bytes = std::max(settings.max_project_bytes, 2 * kGiB);
  LinePicker lines(range, settings.max_diff_file_bytes);
  bool has_begun = false;
  std::optional<FileFormat> format;
  std::string image;
  const auto unread = read_enough(path, most_bytes, guest, [&](std::string_view bytes) {
    if (!std::exchange(has_begun, true)) format = binary_format_of(bytes);
    const bool wants_more =
        format ? format->is_viewable && std::ssize(image.append(bytes)) <= kMaxImageBytes : lines.take(bytes);
    if (!wants_more) throw Enough{};
  });
  if (unread && unread->reason == Unread::folder) return list_folder(unread->path, range, guest, settings);
  if (unread) {
    throw why_unread(absolute, *unread, most_bytes, "Read a part with execute_experiment (head or tail).",
                     "Read its folder to see the names; secret and ignored files are not copied in.");
  }
  if (lines.overflowed() && !range.start_line && !range.line_count) {
    throw why_unread(absolute, {Unread::too_large, size_in_sandbox(path, guest)},
                     settings.max_diff_file_bytes,
                     "Read a part with start_line and line_count, or take it with collect_artifacts.");
  }
  return format ? view_binary(path, *format, std::move(image), guest) : view_text(lines);
}

FileView view_bytes(const std::string& path, const LineRange& range, const std::string& workspace,
                    Guest& guest, const Settings& settings) {
  if (range.start_line || range.line_count)
    throw bad_argument("encoding", "base64 gives a whole file. Leave start_line and line_count out");
  std::string bytes;
  const auto most_bytes = settings.max_diff_file_bytes;
  if (const auto unread = guest.read(path, Links::follow, most_bytes, [&](auto part) { bytes += part; })) {
    throw why_unread(join_path(workspace, path), *unread, most_bytes, "Take it with collect_artifacts.",
                     "Read its folder to see the names; secret and ignored files are not copied in.");
  }
  return {to_base64(bytes, Base64::standard)};
}

}  // namespace sandbox::project

#include "project/changes/editing.hpp"

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
#include "core/base/file_formats.hpp"
#include "core/base/paths.hpp"
#include "project/changes/diff.hpp"
#include "project/files/lines.hpp"
#include "project/files/nearest_lines.hpp"
#include "project/files/unusable_file.hpp"

namespace sandbox::project {
namespace {

constexpr std::size_t kMaxDiffBytes = 8 * kKiB;
constexpr std::size_t kMaxMatchesShown = 8;

bool is_crlf(std::string_view text, std::size_t at) { return text.substr(at).starts_with("\r\n"); }

std::string with_lf(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_crlf(text, at)) plain += text[at];
  }
  return plain;
}

std::string with_crlf(std::string_view plain) {
  std::string text;
  for (const char byte : plain) {
    if (byte == '\n') text += '\r';
    text += byte;
  }
  return text;
}

/// Searches with every CRLF read as LF, and replaces in the file's own bytes.
class Replacer {
 public:
  Replacer(const std::string& path, std::string_view content, const Edit& edit)
      : path_(path),
        content_(content),
        edit_(edit),
        is_literal_(edit.old_text.ends_with('\r')),
        text_(is_literal_ ? std::string(content) : with_lf(content)),
        old_(is_literal_ ? edit.old_text : with_lf(edit.old_text)),
        new_(with_lf(edit.new_text)) {}

  /// Throws unless the matches are what the edit asks for.
  std::int64_t count_matches() const {
    std::int64_t count = 0;
    std::vector<std::size_t> shown;
    for (auto at = find(0); at != kNowhere; at = find(at + old_.size()), ++count) {
      if (shown.size() < kMaxMatchesShown) shown.push_back(at);
    }
    if (count == 0) {
      throw mismatch(0, fmt::format("is not in '{}'. {}", path_, explain_no_match(text_, old_, new_)));
    }
    if (edit_.replace_all) return count;
    const auto overlapping = count == 1 ? find(shown.front() + 1) : kNowhere;
    if (count == 1 && overlapping == kNowhere) return count;
    if (overlapping != kNowhere) shown.push_back(overlapping);
    const auto places = count == 1 ? "places that overlap" : counted(count, "place");
    throw mismatch(std::max<std::int64_t>(count, 2),
                   fmt::format("matches {} in '{}'{}:\n{}Add neighbouring lines until it matches one, or set "
                               "replace_all.",
                               places, path_, count > std::ssize(shown) ? ". The first are" : "",
                               show_places(text_, shown)));
  }

  std::string replace() const {
    // What both texts share is only context, so it keeps its bytes even where line endings are mixed.
    const auto head = is_literal_ ? 0 : common_prefix(old_, new_);
    const auto tail = is_literal_ ? 0 : common_suffix(old_.substr(head), new_.substr(head));
    const auto for_lf = new_.substr(head, new_.size() - head - tail);
    const auto for_crlf = with_crlf(for_lf);

    bool takes_crlf = new_ != edit_.new_text;
    std::size_t next_line = 0;
    std::string result;
    std::size_t text_at = 0;
    std::size_t content_at = 0;
    const auto pass = [&](std::size_t until) {
      const auto start = content_at;
      for (; text_at < until; ++text_at)
        content_at += !is_literal_ && is_crlf(content_, content_at) ? 2U : 1U;
      return content_.substr(start, content_at - start);
    };
    const auto add = [&](std::string_view bytes) {
      if (std::ssize(result) + std::ssize(bytes) > kMaxTextBytes) throw too_large();
      result += bytes;
    };
    for (auto at = find(0); at != kNowhere; at = find(at + old_.size())) {
      add(pass(at + head));
      if (content_at >= next_line) {
        next_line = line_end(content_, content_at);
        // A last line with no ending goes by the one before it.
        const auto ending = content_.substr(0, next_line).rfind('\n');
        if (ending != kNowhere) takes_crlf = content_.substr(0, ending).ends_with('\r');
      }
      add(takes_crlf ? for_crlf : for_lf);
      pass(at + old_.size() - tail);
    }
    add(content_.substr(content_at));
    return result;
  }

 private:
  std::size_t find(std::size_t from) const { return find_text(text_, old_, from); }

  Error mismatch(std::int64_t matches, const std::string& problem) const {
    return {ErrorCode::invalid_argument,
            "'old_text' " + problem,
            {{"argument", "old_text"}, {"path", path_}, {"matches", matches}}};
  }

  Error too_large() const {
    return bad_argument("new_text",
                        fmt::format("would make '{}' larger than {}. Replace less, or use execute_experiment",
                                    path_, format_byte_size(kMaxTextBytes)),
                        {{"path", path_}});
  }

  const std::string& path_;
  std::string_view content_;
  const Edit& edit_;
  /// A last CR may be half of a CRLF, which only the bytes themselves can match.
  bool is_literal_;
  std::string text_;
  std::string old_;
  std::string new_;
};

void check_texts(const Edit& edit) {
  if (edit.old_text.empty()) {
    throw bad_argument("old_text",
                       "is empty. To insert, give a neighbouring line in both texts. To make a file or "
                       "fill an empty one, use write_sandbox_file");
  }
  if (with_lf(edit.old_text) != with_lf(edit.new_text)) return;
  throw bad_argument("new_text", edit.old_text == edit.new_text
                                     ? "is the same as 'old_text', so nothing would change"
                                     : "differs from 'old_text' only in line endings, and takes those of the "
                                       "file. To convert them, use execute_experiment");
}

}  // namespace

void write_file(const std::string& path, std::string_view content, const std::string& workspace,
                Guest& guest) {
  if (!is_ascii(content)) {
    std::string before;
    guest.read(path, Links::follow, 2 * kMaxTextBytes, [&](std::string_view bytes) { before += bytes; });
    const bool has_replacement = content.find("\uFFFD") != std::string_view::npos;
    if (!is_utf8(before) && (has_replacement || before.find('\0') == std::string::npos)) {
      const auto absolute = join_path(workspace, path);
      throw bad_argument(
          "content",
          fmt::format(
              "holds {}, and '{}' is not UTF-8, so writing it would {}. Change it with edit_sandbox_file, "
              "which keeps its bytes, or convert it first with execute_experiment",
              has_replacement ? "U+FFFD" : "characters beyond ASCII", absolute,
              has_replacement ? "destroy the bytes that a read shows so" : "change its encoding"),
          {{"path", absolute}});
    }
  }
  guest.write(path, content);
}

EditOutcome edit_file(const std::string& path, const Edit& edit, const std::string& workspace, Guest& guest) {
  check_texts(edit);
  const auto absolute = join_path(workspace, path);
  std::string before;
  const auto unread =
      guest.read(path, Links::follow, kMaxTextBytes, [&](std::string_view bytes) { before += bytes; });
  if (unread) {
    throw why_unread(absolute, *unread, kMaxTextBytes, "Change it with execute_experiment (sed).",
                     "Read its folder to see the names, or make it with write_sandbox_file.");
  }
  if (const auto format = binary_format_of(before)) {
    throw unusable_file(absolute, fmt::format("is a binary file ({})", format->mime_type),
                        "Change it with execute_experiment.");
  }

  const Replacer replacer(absolute, before, edit);
  EditOutcome outcome{.replacements = replacer.count_matches()};
  // Where the old text is not ASCII either, that part of the file is UTF-8.
  if (!is_ascii(edit.new_text) && is_ascii(edit.old_text) && !is_utf8(before)) {
    throw bad_argument(
        "new_text",
        fmt::format("is not ASCII, and '{}' is not UTF-8, so the file would mix two encodings. "
                    "Write those characters with execute_experiment (printf or iconv)",
                    absolute),
        {{"path", absolute}});
  }
  const auto after = replacer.replace();
  auto diff = short_diff(path, before, after, kMaxDiffBytes);
  outcome.diff = std::move(diff.text);
  if (diff.is_cut) {
    outcome.warnings.emplace_back(
        "The diff is cut to fit, but the whole edit was made. See the rest with read_sandbox_file.");
  }
  guest.write(path, after);
  return outcome;
}

}  // namespace sandbox::project

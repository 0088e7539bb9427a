#include "project/results/output_search.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/bad_argument.hpp"
#include "core/base/text.hpp"

namespace sandbox {
namespace {

constexpr std::array kStreams{OutputStream::out, OutputStream::err};

/// An unbroken run of a stream.
struct Part {
  std::int64_t offset = 0;
  std::string bytes;

  std::int64_t end() const { return offset + std::ssize(bytes); }
};

/// What was captured from `offset` on.
std::vector<Part> parts_of(const CapturedOutput& output, std::int64_t offset) {
  std::vector<Part> parts;
  const auto add = [&](std::int64_t start, std::string_view bytes) {
    const auto skipped = std::clamp<std::int64_t>(offset - start, 0, std::ssize(bytes));
    if (skipped == std::ssize(bytes)) return;
    if (parts.empty() || parts.back().end() != start) parts.push_back({.offset = start + skipped});
    parts.back().bytes += bytes.substr(static_cast<std::size_t>(skipped));
  };
  add(0, output.head);
  add(output.total_bytes - std::ssize(output.tail), output.tail);
  return parts;
}

std::string gap_marker(std::int64_t bytes) {
  return fmt::format("[... {} bytes were not kept ...]\n", bytes);
}

struct Page {
  std::string text;
  std::int64_t next_offset = 0;
  std::int64_t matching_lines = 0;
};

Page read_page(const CapturedOutput& output, std::int64_t offset, std::size_t limit) {
  const auto parts = parts_of(output, offset);
  if (parts.empty()) return {.next_offset = output.total_bytes};
  const auto& part = parts.front();
  auto bytes = utf8_head(part.bytes, limit);
  const auto last_break = bytes.rfind('\n');
  if (bytes.size() < part.bytes.size() && last_break != std::string_view::npos) {
    bytes = bytes.substr(0, last_break + 1);
  }
  return {(part.offset > offset ? gap_marker(part.offset - offset) : "") + readable_output(bytes),
          part.offset + std::ssize(bytes)};
}

std::string around_match(std::string_view line, const OutputPattern& grep) {
  constexpr std::size_t kMaxLineBytes = 500;
  constexpr std::size_t kLead = 100;
  const auto text = readable_output(line);
  const auto match = text.size() > kMaxLineBytes ? grep.position_in(text).value_or(0) : 0;
  if (match <= kLead) return abbreviate(text, kMaxLineBytes);
  return "…" + abbreviate(utf8_tail(text, text.size() - match + kLead), kMaxLineBytes);
}

/// Writes lines as `grep --byte-offset` does, so that a page can be read from any of them.
Page grep_page(const CapturedOutput& output, const OutputQuery& query, std::size_t limit) {
  struct Line {
    std::int64_t offset;
    std::int64_t end;
    std::string_view content;
  };
  Page page{.next_offset = output.total_bytes};
  bool is_full = false;
  std::optional<std::int64_t> shown_until;
  const auto show = [&](const Line& line, char separator) {
    if (is_full) return;
    const bool starts_group = query.context_lines > 0 && shown_until && shown_until != line.offset;
    const auto text = fmt::format("{}{}{}{}\n", starts_group ? "--\n" : "", line.offset, separator,
                                  around_match(line.content, *query.grep));
    // Each page has at least one line, or paging would not move on.
    is_full = shown_until && page.text.size() + text.size() > limit;
    if (is_full) page.next_offset = line.offset;
    if (!is_full) page.text += text;
    shown_until = line.end;
  };
  auto position = query.offset.value_or(0);
  for (const auto& part : parts_of(output, position)) {
    if (part.offset > position && !is_full) page.text += gap_marker(part.offset - position);
    std::deque<Line> before;
    std::int64_t after_left = 0;
    for (position = part.offset; position < part.end();) {
      const auto rest = std::string_view(part.bytes).substr(static_cast<std::size_t>(position - part.offset));
      const auto content = rest.substr(0, rest.find('\n'));
      const Line line{position, std::min(position + std::ssize(content) + 1, part.end()), content};
      position = line.end;
      if (query.grep->is_in(content)) {
        ++page.matching_lines;
        for (; !before.empty(); before.pop_front()) show(before.front(), '-');
        show(line, ':');
        after_left = query.context_lines;
      } else if (after_left-- > 0) {
        show(line, '-');
      } else {
        before.push_back(line);
        if (std::ssize(before) > query.context_lines) before.pop_front();
      }
    }
  }
  return page;
}

/// A summary that tells the story leaves little for a long run's output to add.
std::size_t limit_beside_summary(const Job& job, std::size_t limit) {
  const auto& summary = job.test_summary;
  const bool tells_story =
      summary && (summary->outcome == TestOutcome::passed ||
                  (summary->outcome == TestOutcome::failed && !summary->failures.empty()));
  const bool is_long = std::cmp_greater(job.out.total_bytes + job.err.total_bytes, limit);
  return tells_story && is_long ? limit / 6 : limit;
}

}  // namespace

OutputPattern::OutputPattern(const std::string& argument, const std::string& expression) {
  // Matching takes time in proportion to this too.
  constexpr int kMaxProgramSize = 400;
  RE2 plain(expression, RE2::Quiet);
  if (!plain.ok() || plain.ProgramSize() > kMaxProgramSize) {
    throw bad_argument(argument,
                       fmt::format("is not a usable regular expression: {}. Use RE2's syntax, which has no "
                                   "look-around, and escape literal signs such as ( and [",
                                   plain.ok() ? "it is too large" : abbreviate(plain.error(), 200)));
  }
  compiled_ = std::make_shared<const RE2>("(?m)" + expression, RE2::Quiet);
}

bool OutputPattern::is_in(std::string_view bytes) const {
  return RE2::PartialMatch(readable_output(bytes), *compiled_);
}

std::optional<std::size_t> OutputPattern::position_in(const std::string& text) const {
  re2::StringPiece match;
  if (!compiled_->Match(text, 0, text.size(), RE2::UNANCHORED, &match, 1)) return std::nullopt;
  return static_cast<std::size_t>(match.data() - text.data());
}

bool holds_awaited(const Job& job, const OutputQuery& query) {
  if (!query.wait_for) return false;
  return std::ranges::any_of(kStreams, [&](OutputStream stream) {
    return query.covers(stream) &&
           std::ranges::any_of(parts_of(job.output(stream), query.offset.value_or(0)),
                               [&](const Part& part) { return query.wait_for->is_in(part.bytes); });
  });
}

bool brings_awaited(const Job& job, OutputStream stream, std::string_view bytes, const OutputQuery& query) {
  constexpr std::int64_t kLookBack = 4096;
  if (!query.wait_for || !query.covers(stream)) return false;
  const auto& output = job.output(stream);
  const auto wanted_from = query.offset.value_or(0);
  auto parts = parts_of(output, std::max(wanted_from, output.total_bytes - kLookBack));
  auto recent = parts.empty() ? Part{.offset = output.total_bytes} : std::move(parts.back());
  // Or `^` would match in the middle of a line.
  if (recent.offset > wanted_from) recent.bytes.erase(0, recent.bytes.find('\n') + 1);
  const auto early = std::clamp<std::int64_t>(wanted_from - output.total_bytes, 0, std::ssize(bytes));
  return query.wait_for->is_in(recent.bytes.append(bytes.substr(static_cast<std::size_t>(early))));
}

ShownOutput show_output(const Job& job, const OutputQuery& query, std::size_t limit) {
  ShownOutput shown;
  if (query.wait_for) shown.matched = job.awaited_was_seen || holds_awaited(job, query);
  if (job.shown_from) {
    const Job part{.out = job.out.since(*job.shown_from)};
    if (query.wait_for) shown.matched = job.awaited_was_seen || holds_awaited(part, query);
    shown.out = part.out.excerpt(limit);
    return shown;
  }
  const bool only = query.stream || query.offset;
  for (const auto stream : kStreams) {
    const auto& output = job.output(stream);
    auto& excerpt = stream == OutputStream::out ? shown.out : shown.err;
    if (!query.covers(stream)) {
      excerpt.truncated = output.total_bytes > 0;
    } else if (!query.offset && !query.grep) {
      excerpt = output.excerpt(only ? limit : limit_beside_summary(job, limit));
    } else {
      auto page = query.grep ? grep_page(output, query, limit) : read_page(output, *query.offset, limit);
      excerpt = {std::move(page.text), page.next_offset < output.total_bytes};
      if (query.grep) shown.matching_lines = shown.matching_lines.value_or(0) + page.matching_lines;
      if (shown.has_more) continue;
      if (excerpt.truncated) shown.has_more = stream;
      if (excerpt.truncated || (only && !job.finished())) shown.next_offset = page.next_offset;
    }
  }
  return shown;
}

}  // namespace sandbox

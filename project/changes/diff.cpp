#include "project/changes/diff.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "project/changes/binary_literal.hpp"
#include "project/files/lines.hpp"
#include "project/git/libgit2.hpp"

namespace sandbox::project {
namespace {

using Version = std::optional<FileVersion>;

std::string content_of(const Version& version, const Contents& contents) {
  return version ? contents.get(version->digest) : "";
}

/// Text in an older encoding, such as Latin-1, has no control characters but those of layout.
bool is_text(std::string_view content) {
  const auto is_control = [](char byte) {
    return static_cast<unsigned char>(byte) < ' ' &&
           std::string_view("\t\n\v\f\r\x1A\x1B").find(byte) == kNowhere;
  };
  return is_utf8(content) ? content.find('\0') == kNowhere : std::ranges::none_of(content, is_control);
}

class Comparison {
 public:
  /// Both texts must outlive this.
  Comparison(std::string_view before, std::string_view after, bool binary) {
    start_libgit2();
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): libgit2 fills it in next.
    git_diff_options options{};
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = binary ? GIT_DIFF_FORCE_BINARY | GIT_DIFF_SHOW_BINARY : GIT_DIFF_FORCE_TEXT;
    check(git_patch_from_buffers(patch_.out(), before.data(), before.size(), "f", after.data(), after.size(),
                                 "f", &options));
  }

  void count(Change& change) const {
    std::size_t insertions = 0;
    std::size_t deletions = 0;
    check(git_patch_line_stats(nullptr, &insertions, &deletions, patch_.get()));
    change.insertions = static_cast<std::int64_t>(insertions);
    change.deletions = static_cast<std::int64_t>(deletions);
  }

  /// The hunks or the binary data. libgit2's header is dropped: from buffers it knows no modes.
  std::string body() const {
    GitBuffer buffer;
    check(git_patch_to_buf(buffer.out(), patch_.get()));
    const auto text = buffer.text();
    const auto start = std::min(text.find("\n@@ "), text.find("\nGIT binary patch\n"));
    return start == std::string_view::npos ? "" : std::string(text.substr(start + 1));
  }

  /// Passes on each line, with its hunk if it starts one, while `take` returns true. Says if it always did.
  bool each_line(const std::function<bool(const git_diff_hunk*, const git_diff_line&)>& take) const {
    for (std::size_t index = 0; index < git_patch_num_hunks(patch_.get()); ++index) {
      const git_diff_hunk* hunk = nullptr;
      std::size_t lines = 0;
      check(git_patch_get_hunk(&hunk, &lines, patch_.get(), index));
      for (std::size_t number = 0; number < lines; ++number) {
        const git_diff_line* line = nullptr;
        check(git_patch_get_line_in_hunk(&line, patch_.get(), index, number));
        if (!take(number == 0 ? hunk : nullptr, *line)) return false;
      }
    }
    return true;
  }

 private:
  static void check(int status) {
    if (status != 0) throw std::runtime_error("libgit2 cannot compare two files: " + last_git_error());
  }

  GitHandle<git_patch, git_patch_free> patch_;
};

/// As git writes a name: in quotes, with octal escapes, unless every byte is plain. Git cannot read its own
/// header back when a folder's name ends in a space, unless that is quoted too.
std::string quoted(const std::string& path) {
  std::string escaped;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = byte >= ' ' && byte < 0x7F && letter != '"' && letter != '\\';
    escaped += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return escaped == path && path.find(" /") == std::string::npos ? path : '"' + escaped + '"';
}

std::string file_names(const std::string& path, const Version& before, const Version& after) {
  // The tab shows where a name with spaces ends.
  const auto* end = path.find(' ') == std::string::npos ? "" : "\t";
  return fmt::format("--- {}\n+++ {}\n", before ? quoted("a/" + path) + end : "/dev/null",
                     after ? quoted("b/" + path) + end : "/dev/null");
}

std::string git_mode(const FileVersion& version) {
  return version.kind == FileKind::link ? "120000" : version.is_executable() ? "100755" : "100644";
}

std::string mode_lines(const Version& before, const Version& after) {
  if (!before) return fmt::format("new file mode {}\n", git_mode(*after));
  if (!after) return fmt::format("deleted file mode {}\n", git_mode(*before));
  if (git_mode(*before) == git_mode(*after)) return "";
  return fmt::format("old mode {}\nnew mode {}\n", git_mode(*before), git_mode(*after));
}

/// `git apply` takes binary data only between two full object ids.
std::string blob_id(const Version& version, const Contents& contents) {
  constexpr std::size_t kIdLength = 40;
  if (!version) return fmt::format("{:0{}}", 0, kIdLength);
  Digest id(Digest::sha1);
  id.add(fmt::format("blob {}{}", version->size, '\0'));
  contents.read(version->digest, [&](std::string_view bytes) { id.add(bytes); });
  return std::move(id).hex();
}

bool is_huge(const Version& version) { return version && version->size > kMaxTextBytes; }

void write_section(const std::string& path, const Version& before, const Version& after, bool binary,
                   Audience audience, const Contents& contents, const ByteSink& sink) {
  sink(fmt::format("diff --git {} {}\n{}", quoted("a/" + path), quoted("b/" + path),
                   mode_lines(before, after)));
  if (before && after && before->digest == after->digest) return;

  const bool keeps_mode = before && after && git_mode(*before) == git_mode(*after);
  sink(fmt::format("index {}..{}{}\n", blob_id(before, contents), blob_id(after, contents),
                   keeps_mode ? " " + git_mode(*after) : ""));
  if (is_huge(before) || is_huge(after)) {
    // Without the reverse hunk, which git needs only to undo a patch.
    sink("GIT binary patch\n");
    return write_binary_literal(after, contents, sink);
  }
  const auto old_content = content_of(before, contents);
  const auto new_content = content_of(after, contents);
  binary = binary || (audience == Audience::git && !(is_utf8(old_content) && is_utf8(new_content)));
  const auto body = Comparison(old_content, new_content, binary).body();
  if (!binary && !body.empty()) sink(file_names(path, before, after));
  sink(body);
}

bool has_usual_mode(const Change& change) {
  if (change.before && change.after) return git_mode(*change.before) == git_mode(*change.after);
  return git_mode(change.before ? *change.before : *change.after) == "100644";
}

}  // namespace

bool is_same(const Version& one, const Version& other) {
  if (!one || !other) return !one && !other;
  return one->kind == other->kind && one->digest == other->digest &&
         one->is_executable() == other->is_executable();
}

tl::expected<std::string, const char*> merge_text(const FileVersion& base, const FileVersion& one,
                                                  const FileVersion& other, const Contents& contents) {
  const tl::unexpected<const char*> binary(
      "the host and the sandbox both changed it, and it is binary or over 8MB");
  if (is_huge(base) || is_huge(one) || is_huge(other)) return binary;
  const std::array texts{contents.get(base.digest), contents.get(one.digest), contents.get(other.digest)};
  // Lines merge in any encoding that has no NUL.
  if (std::ranges::any_of(texts, [](const auto& text) { return text.find('\0') != std::string::npos; })) {
    return binary;
  }
  start_libgit2();
  std::array<git_merge_file_input, 3> inputs{};
  for (std::size_t side = 0; side < inputs.size(); ++side) {
    inputs[side] = {
        .version = GIT_MERGE_FILE_INPUT_VERSION, .ptr = texts[side].data(), .size = texts[side].size()};
  }
  git_merge_file_result result{};
  const std::unique_ptr<git_merge_file_result, void (*)(git_merge_file_result*)> owner(
      &result, git_merge_file_result_free);
  if (git_merge_file(&result, inputs.data(), &inputs[1], &inputs[2], nullptr) != 0) {
    throw std::runtime_error("libgit2 cannot merge a file: " + last_git_error());
  }
  if (result.automergeable == 0) {
    return tl::unexpected<const char*>("the host and the sandbox changed the same or adjacent lines");
  }
  return result.len == 0 ? std::string() : std::string(result.ptr, result.len);
}

void count_lines(Change& change, const Contents& contents) {
  change.binary = !change.is_stored() || is_huge(change.before) || is_huge(change.after);
  if (change.binary) return;
  const auto before = content_of(change.before, contents);
  const auto after = content_of(change.after, contents);
  change.binary = !is_text(before) || !is_text(after);
  if (!change.binary) Comparison(before, after, false).count(change);
}

std::string unified_diff(const Change& change, const Contents& contents) {
  const auto before = content_of(change.before, contents);
  const auto after = content_of(change.after, contents);
  return (has_usual_mode(change) ? "" : mode_lines(change.before, change.after)) +
         file_names(change.path, change.before, change.after) + Comparison(before, after, false).body();
}

ShortDiff short_diff(const std::string& path, std::string_view before, std::string_view after,
                     std::size_t max_bytes) {
  // Time and memory grow with the number of lines, so only those around the change are compared.
  constexpr int kMarginLines = 20;
  constexpr std::int64_t kMaxLines = 200'000;
  const auto same_start = common_prefix(before, after);
  const auto same_end = common_suffix(before.substr(same_start), after.substr(same_start));
  const auto start = line_start(before, same_start, kMarginLines);
  const auto unseen_end = before.size() - line_end(before, before.size() - same_end, kMarginLines);
  const auto part = [&](std::string_view text) {
    return text.substr(start, text.size() - unseen_end - start);
  };
  const auto skipped_lines = line_number(before, start) - 1;
  const auto first_changed = line_number(before, same_start) - skipped_lines;
  const auto first_column = same_start - line_start(before, same_start);

  ShortDiff diff{file_names(path, FileVersion{}, FileVersion{})};
  const auto add = [&](const git_diff_hunk* hunk, const git_diff_line& line) {
    std::string shown;
    if (hunk != nullptr) {
      shown = fmt::format("@@ -{},{} +{},{} @@\n", hunk->old_start + skipped_lines, hunk->old_lines,
                          hunk->new_start + skipped_lines, hunk->new_lines);
    }
    if (std::string_view(" +-").find(line.origin) == kNowhere) {
      shown += "\\ No newline at end of file\n";
    } else {
      std::string_view text(line.content, line.content_len);
      if (text.ends_with('\n')) text.remove_suffix(1);
      const bool is_first = std::max(line.old_lineno, line.new_lineno) == first_changed;
      shown += line.origin + to_utf8(clip_line(text, is_first ? first_column : 0)) + "\n";
      diff.is_cut = diff.is_cut || text.size() > kShownLineBytes;
    }
    if (diff.text.size() + shown.size() > max_bytes) return false;
    diff.text += shown;
    return true;
  };
  const auto lines = std::max(line_number(part(before), kNowhere), line_number(part(after), kNowhere));
  if (lines <= kMaxLines && Comparison(part(before), part(after), false).each_line(add)) return diff;
  return {diff.text + "[... diff cut ...]\n", true};
}

bool is_plain_text_change(const Change& change, const Contents& contents) {
  const auto is_plain = [&](const Version& version) {
    return !version ||
           (version->kind == FileKind::file && version->size > 0 && is_utf8(contents.get(version->digest)));
  };
  return !change.binary && has_usual_mode(change) && is_plain(change.before) && is_plain(change.after);
}

void write_git_diff(const Change& change, const std::string& prefix, const Contents& contents,
                    const ByteSink& sink, Audience audience) {
  const auto path = join_path(prefix, change.path);
  if (!change.before || !change.after || change.before->kind == change.after->kind) {
    return write_section(path, change.before, change.after, change.binary, audience, contents, sink);
  }
  write_section(path, change.before, std::nullopt, change.binary, audience, contents, sink);
  write_section(path, std::nullopt, change.after, change.binary, audience, contents, sink);
}

}  // namespace sandbox::project

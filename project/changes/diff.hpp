#pragma once

#include <string>

#include <tl/expected.hpp>

#include "core/base/byte_size.hpp"
#include "core/model/contents.hpp"
#include "core/model/files.hpp"

// Diffs of one file, from stored contents. Text has no NUL and is up to 8 MB; all else is binary.
namespace sandbox::project {

/// A line diff takes many times a file's size in memory.
inline constexpr std::int64_t kMaxTextBytes = 8 * kMiB;

/// Like git, this counts only the executable bit of a mode: a patch can carry no other.
bool is_same(const std::optional<FileVersion>& one, const std::optional<FileVersion>& other);

/// The text with both sides' edits, as `git merge-file` makes it, or why there is none.
tl::expected<std::string, const char*> merge_text(const FileVersion& base, const FileVersion& one,
                                                  const FileVersion& other, const Contents& contents);

/// Fills in the change's `binary`, `insertions` and `deletions`.
void count_lines(Change& change, const Contents& contents);

/// For reading, and for `patch -p1`: a change of mode, then the unified diff of a text file.
std::string unified_diff(const Change& change, const Contents& contents);

struct ShortDiff {
  std::string text;
  bool is_cut = false;
};

/// A unified diff as UTF-8, for reading: it stops at about `max_bytes`, and shows long lines in part.
ShortDiff short_diff(const std::string& path, std::string_view before, std::string_view after,
                     std::size_t max_bytes);

/// Whether `unified_diff` alone reproduces the change, and is UTF-8.
bool is_plain_text_change(const Change& change, const Contents& contents);

/// A patch travels as UTF-8, so for git, text in another encoding goes as binary data.
enum class Audience { git, reader };

/// In git's own format, which also carries modes, links, empty files and binaries. `prefix` goes before the
/// path.
void write_git_diff(const Change& change, const std::string& prefix, const Contents& contents,
                    const ByteSink& sink, Audience audience = Audience::git);

}  // namespace sandbox::project

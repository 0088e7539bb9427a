#include "workspace/diff.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "core/paths.hpp"
#include "workspace/libgit2.hpp"

namespace sandbox::workspace {
namespace {

using Version = std::optional<FileVersion>;

std::string content_of(const Version& version, const Contents& contents) {
  return version ? contents.get(version->digest) : "";
}

bool is_text(std::string_view content) {
  return content.find('\0') == std::string_view::npos && is_utf8(content);
}

class Comparison {
 public:
  /// Both texts must outlive this.
  Comparison(const std::string& before, const std::string& after, bool binary) {
    start_libgit2();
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

 private:
  static void check(int status) {
    if (status != 0) throw std::runtime_error("libgit2 cannot compare two files: " + last_git_error());
  }

  GitHandle<git_patch, git_patch_free> patch_;
};

/// As git writes a name: in quotes, with octal escapes, unless every byte is plain.
std::string quoted(const std::string& path) {
  std::string escaped;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain = byte >= ' ' && byte < 0x7F && letter != '"' && letter != '\\';
    escaped += is_plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return escaped == path ? path : '"' + escaped + '"';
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
std::string blob_id(const Version& version, const std::string& content) {
  git_oid id{};
  if (version) git_odb_hash(&id, content.data(), content.size(), GIT_OBJECT_BLOB);
  return git_oid_tostr_s(&id);
}

std::string git_section(const std::string& path, const Version& before, const Version& after, bool binary,
                        const Contents& contents) {
  auto text = fmt::format("diff --git {} {}\n{}", quoted("a/" + path), quoted("b/" + path),
                          mode_lines(before, after));
  if (before && after && before->digest == after->digest) return text;
  const auto old_content = content_of(before, contents);
  const auto new_content = content_of(after, contents);
  const auto body = Comparison(old_content, new_content, binary).body();
  const bool keeps_mode = before && after && git_mode(*before) == git_mode(*after);
  text += fmt::format("index {}..{}{}\n", blob_id(before, old_content), blob_id(after, new_content),
                      keeps_mode ? " " + git_mode(*after) : "");
  if (!binary && !body.empty()) text += file_names(path, before, after);
  return text + body;
}

bool has_usual_mode(const Change& change) {
  if (change.before && change.after) return git_mode(*change.before) == git_mode(*change.after);
  return git_mode(change.before ? *change.before : *change.after) == "100644";
}

}  // namespace

void count_lines(Change& change, const Contents& contents) {
  const auto is_huge = [](const Version& version) { return version && version->size > kMaxTextBytes; };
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

bool is_plain_text_change(const Change& change) {
  const auto is_plain = [](const Version& version) {
    return !version || (version->kind == FileKind::file && version->size > 0);
  };
  return !change.binary && has_usual_mode(change) && is_plain(change.before) && is_plain(change.after);
}

std::string git_diff(const Change& change, const std::string& prefix, const Contents& contents) {
  const auto path = join_path(prefix, change.path);
  if (change.before && change.after && change.before->kind != change.after->kind) {
    return git_section(path, change.before, std::nullopt, change.binary, contents) +
           git_section(path, std::nullopt, change.after, change.binary, contents);
  }
  return git_section(path, change.before, change.after, change.binary, contents);
}

}  // namespace sandbox::workspace

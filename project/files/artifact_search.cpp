#include "project/files/artifact_search.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "project/files/too_many_files.hpp"

namespace sandbox::project {
namespace {

struct Pattern {
  std::string given;
  std::string normal;
  bool matched_file = false;
  bool matched_folder = false;
};

}  // namespace

Matches find_artifacts(const std::vector<std::string>& patterns, Guest& guest, const Settings& settings) {
  Matches matches;
  const auto skip = [&](const std::string& item, std::string_view reason) {
    matches.skipped.push_back(fmt::format("{} ({})", abbreviate(item, 300), reason));
  };
  if (patterns.empty()) skip("patterns", "an empty list; name the files to collect");
  std::vector<Pattern> usable;
  for (const auto& pattern : expand_braces("patterns", patterns)) {
    if (trim(pattern).empty()) {
      skip(pattern, "empty pattern");
    } else if (pattern.starts_with('/')) {
      skip(pattern, "absolute; give a pattern relative to the workspace");
    } else if (std::ranges::count(split(pattern, '/'), std::string_view("..")) > 0) {
      skip(pattern, "'..' is not allowed");
    } else {
      usable.push_back({pattern, normalise_path(pattern).substr(1)});
    }
  }

  std::map<std::string, FileInfo> found;
  std::vector<std::string> folders{""};
  // Excludes do not apply here, so the walk may cover dependencies many times the project's size.
  auto entries_left = 10 * settings.max_project_files;
  auto kept_bytes_left = 64 * kMiB;
  const auto observe = [&](const FileInfo& file) {
    const bool is_folder = file.kind == FileKind::folder;
    bool enter = false;
    bool keep = false;
    for (auto& pattern : usable) {
      enter |= is_folder && (is_within(parent_of(pattern.normal), file.path) ||
                             may_match_under(pattern.normal, file.path, DotFiles::hidden));
      // Taken literally too, since names such as `[id]` are common.
      if (pattern.normal != file.path && !path_matches(pattern.normal, file.path, DotFiles::hidden)) continue;
      (is_folder ? pattern.matched_folder : pattern.matched_file) = true;
      keep = !is_folder;
    }
    if (enter) folders.push_back(file.path);
    if (keep) found[file.path] = {.path = file.path, .kind = file.kind, .size = file.size};
    kept_bytes_left -= enter || keep ? std::ssize(file.path) + 128 : 0;
    if (--entries_left < 0 || kept_bytes_left < 0) throw too_many_files(settings);
  };
  while (!folders.empty() && !usable.empty()) guest.list(std::exchange(folders, {}), observe);

  std::vector<std::string> unmatched;
  for (const auto& pattern : usable) {
    if (pattern.matched_file) continue;
    pattern.matched_folder ? skip(pattern.given, "a folder; add /** to take the files in it")
                           : unmatched.push_back(pattern.given);
  }
  if (!unmatched.empty()) skip(join(unmatched, ", "), "no file matched");
  for (auto& [path, file] : found) {
    if (file.kind == FileKind::file) {
      matches.files.push_back(std::move(file));
    } else {
      skip(path, "not a regular file");
    }
  }
  return matches;
}

}  // namespace sandbox::project

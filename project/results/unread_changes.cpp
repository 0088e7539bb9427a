#include "project/results/unread_changes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"

namespace sandbox::project {
namespace {

enum class FileRole { source, test, other };

FileRole role_of(const std::string& path) {
  static const RE2 code(
      R"((?i)\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inl|inc|ipp|tpp|tcc|cu|s|asm|m|mm|f|f90|f95|rs|go|zig|swift|java|kt|scala|groovy|clj|cs|fs|)"
      R"([cm]?[jt]s|[jt]sx|vue|svelte|coffee|py|pyx|pxd|rb|php|pl|pm|lua|r|jl|dart|ex|exs|erl|hs|ml|nim|)"
      R"(sh|bash|proto|y|l)$)",
      RE2::Latin1);
  // Only a type checker reads these.
  static const RE2 declarations(R"(\.d\.[cm]?ts$)", RE2::Latin1);
  if (!RE2::PartialMatch(path, code) || RE2::PartialMatch(path, declarations)) return FileRole::other;
  return is_test_path(path) ? FileRole::test : FileRole::source;
}

}  // namespace

std::vector<std::string> paths_to_survey(const ChangeSet& changes) {
  std::vector<std::pair<FileRole, std::string>> ranked;
  for (const auto& change : changes.changes) {
    const bool is_file = change.after && change.after->kind == FileKind::file;
    if (!change.after && is_source(change.path)) ranked.emplace_back(FileRole::source, change.path);
    // A new mode alone leaves nothing to build again.
    if (!is_file || (change.before && change.before->digest == change.after->digest)) continue;
    ranked.emplace_back(role_of(change.path), change.path);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> paths;
  paths.reserve(ranked.size());
  for (auto& [role, path] : ranked) paths.push_back(std::move(path));
  keep_first_paths(paths, 128 * kKiB);
  return paths;
}

std::vector<std::string> code_changed_between(const Baseline& before, const Baseline& after) {
  std::map<std::string_view, std::array<std::string_view, 2>> digests;
  for (const auto& entry : before.entries) digests[entry.path][0] = entry.version.digest;
  for (const auto& entry : after.entries) digests[entry.path][1] = entry.version.digest;
  std::vector<std::string> paths;
  for (const auto& [path, both] : digests) {
    if (both[0] != both[1] && is_source(std::string(path))) paths.emplace_back(path);
  }
  keep_first_paths(paths, 128 * kKiB);
  return paths;
}

void keep_first_paths(std::vector<std::string>& paths, std::int64_t room) {
  const auto is_over = [&](const std::string& path) { return (room -= std::ssize(path) + 4) < 0; };
  paths.erase(std::ranges::find_if(paths, is_over), paths.end());
}

bool is_code(const std::string& path) { return role_of(path) != FileRole::other; }

bool is_source(const std::string& path) { return role_of(path) == FileRole::source; }

void note_unread(TestSummary& summary, std::vector<EditedFile> files, std::int64_t run_started_ns,
                 const std::vector<std::int64_t>& earlier_runs_ended_ns) {
  constexpr std::size_t kMostListed = 10;
  // What the run wrote itself is no edit.
  std::erase_if(files, [&](const EditedFile& file) {
    return file.use == EditedFile::Use::deleted || file.changed_ns >= run_started_ns;
  });
  std::int64_t last_edit_ns = 0;
  for (const auto& file : files) {
    if (role_of(file.path) == FileRole::source) last_edit_ns = std::max(last_edit_ns, file.changed_ns);
  }
  std::int64_t judged_since_ns = 0;
  for (const auto ended_ns : earlier_runs_ended_ns) {
    if (ended_ns <= last_edit_ns) judged_since_ns = std::max(judged_since_ns, ended_ns);
  }
  std::map<FileRole, std::vector<std::string>> unread;
  std::set<FileRole> edited;
  std::set<FileRole> read;
  for (const auto& file : files) {
    const auto role = role_of(file.path);
    edited.insert(role);
    if (file.use == EditedFile::Use::read && file.changed_ns >= judged_since_ns) read.insert(role);
    if (file.use == EditedFile::Use::unread) unread[role].push_back(abbreviate(file.path, 200));
  }
  for (const auto& [role, paths] : unread) {
    for (const auto& path : paths) {
      if (summary.unread_changes.size() < kMostListed) summary.unread_changes.push_back(path);
    }
  }
  // A new test is read whether or not the code that it tests was built again.
  const auto judged = edited.contains(FileRole::source) ? FileRole::source : FileRole::test;
  if (summary.outcome != TestOutcome::passed || !edited.contains(judged) || read.contains(judged)) return;
  summary.outcome = TestOutcome::unknown;
  if (unread[judged].empty()) {
    summary.reason =
        "This sandbox could not tell whether the tests read the edited files. If they need a build, run it. "
        "Then run the tests again, in a fork if this happens twice.";
    return;
  }
  summary.reason = fmt::format(
      "No command has opened {} since the edit, so these tests did not run the code as it is now. Rebuild or "
      "reinstall the project, or run tests that use that code.",
      some_of(unread[judged]));
}

}  // namespace sandbox::project

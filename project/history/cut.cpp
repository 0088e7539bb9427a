#include "project/history/cut.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/git/plumbing.hpp"

namespace sandbox::project {

std::int64_t bytes_in(const Git& git, std::string range, const Strings& options) {
  Strings command{"rev-list", "--objects", "--disk-usage", "--missing=allow-any", "--stdin"};
  append(command, options);
  return std::stoll(git.line(command, std::move(range)));
}

bool may_exceed(const HostRepository& repository, std::int64_t bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(repository.common_folder + "/objects", error);
       !error && bytes >= 0 && entry != fs::end(entry); entry.increment(error)) {
    if (entry->path().filename() == "alternates") return true;
    std::error_code no_file;
    const auto size = entry->file_size(no_file);
    if (!no_file) bytes -= static_cast<std::int64_t>(size);
  }
  return error || bytes < 0;
}

std::optional<Cut> choose_cut(const HostRepository& repository, const std::string& nearest_tag,
                              std::int64_t most_bytes, const Git& git) {
  const auto tips = listing(std::views::transform(repository.refs, &HostRef::commit));
  std::set<std::string> kept;
  // Growing, so that the walks cost little more than what is kept.
  for (std::size_t count = 1;; count *= 2) {
    const auto newest = fmt::format("--max-count={}", count);
    if (bytes_in(git, tips, {newest}) > most_bytes) break;
    const auto commits = git.lines({"rev-list", newest, "--stdin"}, tips);
    if (commits.size() < count) return std::nullopt;
    kept = {commits.begin(), commits.end()};
  }
  if (!repository.head_commit.empty()) kept.insert(repository.head_commit);
  if (!nearest_tag.empty()) {
    const auto range = fmt::format("{}\n^{}\n", repository.head_commit, nearest_tag);
    for (const auto& commit : list_commits(git, range, {"--boundary"})) kept.insert(commit.id);
  }
  Cut cut{.shallow = repository.shallow};
  const auto is_kept = [&](const std::string& id) { return kept.contains(id); };
  for (const auto& line : git.lines({"rev-list", "--no-walk", "--parents", "--stdin"}, listing(kept))) {
    const auto ids = pieces_of(line, ' ');
    if (!std::ranges::all_of(ids, is_kept)) cut.shallow.append(ids.at(0)).push_back('\n');
  }
  for (const auto& ref : repository.refs) {
    if (!is_kept(ref.commit)) cut.dropped.insert(ref.id);
  }
  return cut.shallow == repository.shallow && cut.dropped.empty() ? std::nullopt
                                                                  : std::optional(std::move(cut));
}

}  // namespace sandbox::project

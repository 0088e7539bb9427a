#include "project/results/missing_programs.hpp"

#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"
#include "project/results/collector.hpp"

namespace sandbox::project {
namespace {

/// What precedes or follows a name shows that it is a file's ending, or the word in "less than".
std::set<std::string> programs_named_by(const TestSummary& summary) {
  static const RE2 program(
      R"((\.?\b(?:less|vim|nano|emacs|jq|rsync|ssh|gpg|zip|unzip|zsh|tmux|lsof|ffmpeg|pandoc|sqlite3|psql|docker|)"
      R"(xclip|perl|git|curl|wget)\b(?: than| or)?))",
      RE2::Latin1);
  std::set<std::string> names;
  for (const auto& failure : summary.failures) {
    re2::StringPiece rest(failure.name);
    for (std::string name; RE2::FindAndConsume(&rest, program, &name);) {
      if (name.find_first_of(". ") == std::string::npos) names.insert(name);
    }
  }
  return names;
}

}  // namespace

std::optional<std::string> warn_of_missing_programs(const Job& run, const TestSummary& summary,
                                                    Guest& guest) {
  const auto named = programs_named_by(summary);
  if (named.empty()) return std::nullopt;
  const Job search{.id = run.id + "-programs",
                   .command = fmt::format("for it in {}; do command -v $it >/dev/null || echo $it; done",
                                          join({named.begin(), named.end()}, " ")),
                   .user = run.user};
  std::string output;
  collect_output(search, guest, 64 * kKiB, [&](std::string_view bytes) { output += bytes; });
  std::vector<std::string> missing;
  for (const auto line : split(output, '\n')) {
    if (named.contains(std::string(line))) missing.emplace_back(line);
  }
  if (missing.empty()) return std::nullopt;
  return fmt::format(
      "Failed tests name {}, which the sandbox lacks. If they run that, add its package to system_packages "
      "in "
      ".sandbox-mcp.json.",
      join(missing, ", "));
}

}  // namespace sandbox::project

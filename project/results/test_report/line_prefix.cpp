#include "project/results/test_report/line_prefix.hpp"

#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {

std::optional<PrefixedLine> split_prefix(std::string_view line) {
  // `[web]: ` or `[0] `. Capitals are log levels, and `[gw0]` is one of pytest's own workers.
  static const Pattern bracketed(R"(^(\[(\d\d?|[@a-z][\w@/.:-]*)\]:?)(?: |$))");
  static const Pattern worker(R"(^gw\d+$)");
  // `packages/web test: ` or `web:test: `. The task's name tells these from prose.
  static const Pattern task(
      R"(^(([\w@/.-]+)[ :](?:[\w-]+[:_-])?(?:test|spec|unit|e2e|integration|coverage|check|lint|build)[\w:-]*:))"
      R"((?: |$))");
  if (line.starts_with(' ') || line.find_first_of(":]") == std::string_view::npos) return std::nullopt;
  const auto found = (line.starts_with('[') ? bracketed : task).find(line);
  if (!found || worker.find(found[2])) return std::nullopt;
  return PrefixedLine{.prefix = found[1], .package = found[2], .text = line.substr(found[0].size())};
}

}  // namespace sandbox::test_report

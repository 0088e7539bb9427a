#include "project/results/test_report/test_programs.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

std::string shown_program(std::string_view path) { return printable(abbreviate(base_name(path), 80)); }

/// One entry for each start. A command that names some of them starts no others.
std::vector<std::string> started_programs(std::string_view survey, std::string_view framework,
                                          const TestCommand& command) {
  static const Pattern opened(R"(^(ran|listed|gone) (\w+) (.+))");
  std::vector<std::string> ran;
  std::vector<std::string_view> names;
  for (const auto line : split(survey, '\n')) {
    const auto found = opened.find(line);
    if (!found || found[2] != framework) continue;
    names.push_back(base_name(found[3]));
    if (found[1] != "listed") ran.push_back(shown_program(found[3]));
  }
  std::vector<std::string> named;
  for (const auto& program : command.other_programs) {
    if (std::ranges::count(names, program) > 0) named.push_back(shown_program(program));
  }
  const auto is_named = [&](const std::string& name) { return std::ranges::count(named, name) > 0; };
  if (!named.empty()) std::erase_if(ran, std::not_fn(is_named));
  // A loop starts one more often than the command names it.
  return ran.size() > named.size() ? ran : named;
}

}  // namespace

std::optional<std::string> find_early_exit(std::string_view survey, const std::vector<Findings>& all_findings,
                                           const TestCommand& command) {
  bool has_harness = false;
  for (const auto line : split(survey, '\n')) {
    has_harness = has_harness || line.starts_with("logged");
    if (!line.starts_with("cut ")) continue;
    return fmt::format("The test program {} exited with 0 before its summary, as when a test calls exit.",
                       shown_program(line.substr(4)));
  }
  if (has_harness || command.names_all_runners()) return std::nullopt;
  for (const std::string_view framework : {"catch2", "googletest"}) {
    const auto found = std::ranges::find(all_findings, framework, &Findings::framework);
    const auto heard = found == all_findings.end() ? Findings{} : *found;
    // Where starts are printed, the parser has matched them with the summaries.
    if (heard.has_more_summaries ||
        (heard.announced_runs > 0 && heard.announced_runs >= std::ssize(heard.summaries)))
      continue;
    auto started = started_programs(survey, framework, command);
    // A program that is gone may be of any framework that the run has used.
    if (!heard.summaries.empty()) append(started, started_programs(survey, "any", command));
    if (started.size() <= heard.summaries.size()) continue;
    return fmt::format(
        "The run started {}, and {} printed a summary. One may have ended early, as when a test calls exit, "
        "or "
        "its output was hidden.",
        some_of(started), heard.summaries.empty() ? "none" : fmt::format("only {}", heard.summaries.size()));
  }
  return std::nullopt;
}

}  // namespace sandbox::test_report

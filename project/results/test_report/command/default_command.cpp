#include "project/results/test_report/command/default_command.hpp"

#include <algorithm>

#include "project/results/test_report/command/test_command.hpp"

namespace sandbox::test_report {
namespace {

/// Whether `command` runs all that `other` would, for all that their texts show.
bool covers(const TestCommand& command, const std::string& other_text, const TestCommand& other) {
  if (other.lacks_script) return true;
  if (command.picks_files) return false;
  // A Makefile's target may do anything, so a command that gave counts is the better guess.
  if (other_text.starts_with("make ")) return true;
  const auto starts = [&](const std::string& runner) {
    return std::ranges::count(command.runners, runner) > 0;
  };
  return !other.runners.empty() && starts(other.runners.front()) &&
         std::ranges::all_of(other.required_runners, starts);
}

}  // namespace

std::optional<EarlierRun> choose_default_command(const std::vector<EarlierRun>& earlier,
                                                 const std::optional<std::string>& detected,
                                                 const std::string& manifest) {
  const auto found = read_test_command(detected.value_or(""), manifest);
  const auto is_detected = [&](const EarlierRun& run) { return run.command == detected; };
  const auto has_counted = [&](const EarlierRun& run) { return is_detected(run) && run.tests > 0; };
  const bool was_tried = std::ranges::any_of(earlier, is_detected);
  const bool has_worked = std::ranges::any_of(earlier, has_counted);
  // A runner that gave no counts may only have met code that did not compile.
  const bool is_useless = !detected || (was_tried && !has_worked && found.runners.empty());
  const EarlierRun* best = nullptr;
  for (const auto& run : earlier) {
    if (run.tests <= (best != nullptr ? best->tests : 0)) continue;
    const auto command = read_test_command(run.command, manifest);
    if (command.filters_tests || command.changes_project || command.hides_exit_code) continue;
    const bool was_compared = was_tried && !command.picks_files;
    if (is_detected(run) || is_useless || was_compared || covers(command, *detected, found)) best = &run;
  }
  return best != nullptr && !is_detected(*best) ? std::optional(*best) : std::nullopt;
}

}  // namespace sandbox::test_report

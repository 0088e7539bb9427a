#include "core/model/job.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox {

Transition transition_after(const Job& job) {
  if (job.status == JobStatus::completed) {
    return {.to = job.exit_code == 0 ? ExperimentStatus::ready : ExperimentStatus::failed,
            .reason = fmt::format("{} exited with {}", job.id, job.exit_code.value_or(-1))};
  }
  if (job.status == JobStatus::timeout) {
    return {.to = ExperimentStatus::timeout, .reason = job.id + " timed out"};
  }
  if (job.status == JobStatus::cancelled) {
    return {.to = ExperimentStatus::cancelled, .reason = job.id + " was cancelled"};
  }
  return {.to = ExperimentStatus::failed,
          .reason = fmt::format("{} failed: {}", job.id, job.error.value_or(""))};
}

std::vector<std::string> health_check_from(std::vector<std::string> test) {
  if (test.size() < 2) return {};
  if (test[0] == "CMD-SHELL") return {"/bin/sh", "-c", join({test.begin() + 1, test.end()}, " ")};
  test.erase(test.begin());
  return test;
}

std::string quote_command(const std::vector<std::string>& argv) {
  static const RE2 plain(R"([\w@%+=:,./-]+)");
  std::vector<std::string> words;
  for (const auto& argument : argv) {
    std::string quoted = "'";
    for (const char letter : argument) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    words.push_back(RE2::FullMatch(argument, plain) ? argument : quoted + "'");
  }
  return join(words, " ");
}

Error job_not_found(const std::string& id) {
  const auto shown = abbreviate(id, 80);
  return {ErrorCode::job_not_found,
          fmt::format("There is no job '{}'. Use the job_id that execute_experiment or run_tests returned.",
                      shown),
          {{"job_id", shown}}};
}

}  // namespace sandbox

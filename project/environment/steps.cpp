#include "project/environment/steps.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/policy/admission.hpp"
#include "core/policy/downloads.hpp"

namespace sandbox::environment {
namespace {

/// The first few lines that sound like a cause, or else the last one.
std::string telling_lines(const Job& job) {
  constexpr std::size_t kMostLines = 3;
  static const RE2 cause(
      R"((?i)\b(error|\w+exception|err_\w+|fatal|not found|no such|no matching|failed|cannot|could not|unable to)\b|^E: |×)");
  Strings lines;
  std::string last;
  for (const auto* output : {&job.err, &job.out}) {
    const auto text = strip_terminal_codes(output->head + output->tail);
    for (const auto line : split(text, '\n')) {
      const auto shown = printable(abbreviate(trim(line), 240));
      if (lines.size() < kMostLines && !shown.ends_with("error") && RE2::PartialMatch(shown, cause) &&
          std::ranges::count(lines, shown) == 0) {
        lines.push_back(shown);
      }
    }
    if (last.empty()) last = printable(abbreviate(output->last_line(), 240));
  }
  return lines.empty() ? last : join(lines, " | ");
}

}  // namespace

Job plan_step(const Step& step, const Experiment& experiment, const Settings& settings) {
  auto job = plan_job({.command = step.command}, JobKind::environment, experiment, settings);
  if (!step.script.empty()) job.argv = {"sh", "-ec", step.script};
  job.workdir = step.workdir;
  if (!settings.sandbox_user) job.user = step.user;
  if (step.variables) job.launch.project_variables = *step.variables;
  return job;
}

Access access_for(const Step& step, const Settings& settings) {
  if (!is_permitted(NetworkMode::downloads, settings)) return Access::offline;
  return step.stage == Stage::source ? std::min(step.access, Access::registries) : step.access;
}

std::string explain_failure(const Step& step, const Job& job, const Settings& settings) {
  const auto lines = telling_lines(job);
  Strings sentences{
      fmt::format("The environment's step '{}' {}{}.", printable(abbreviate(step.command, 120)),
                  job.exit_code ? fmt::format("exited with {}", *job.exit_code) : "did not finish",
                  lines.empty() ? "" : ", saying \"" + lines + "\"")};
  if (job.error) sentences.push_back(*job.error);
  if (step.access != Access::offline && !is_permitted(NetworkMode::downloads, settings)) {
    sentences.emplace_back(
        "It could download nothing, since SANDBOX_MCP_ALLOWED_NETWORK_MODES leaves out downloads.");
  } else if (job.hint) {
    sentences.push_back(*job.hint);
  }
  sentences.push_back(fmt::format("get_job_result with job_id {} has its output.", job.id));
  return join(sentences, " ");
}

}  // namespace sandbox::environment

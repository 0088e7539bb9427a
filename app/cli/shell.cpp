#include <fmt/format.h>

#include "app/cli/attendance.hpp"
#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/layout.hpp"

namespace sandbox::app::cli {
namespace {

Job plan_command(const Shell& shell, const Experiment& experiment, const Settings& settings) {
  const bool is_bare = shell.command.empty();
  // Policy knows no job without a command, so a bare shell is planned as one, and then has it taken away.
  auto wish = wish_for(is_bare ? std::vector<std::string>{"sh"} : shell.command);
  wish.user = shell.user;
  auto job = plan_job(wish, JobKind::command, experiment, settings);
  if (is_bare) {
    job.argv.clear();
    job.command.clear();
  }
  return job;
}

Error explain_disconnection(Client& client, const std::string& id, const std::string& reason) {
  if (auto destruction = destruction_of(client, id)) return *destruction;
  return {ErrorCode::sandbox_backend_error,
          fmt::format("The connection to the sandbox broke ({}). `sandbox-mcp shell {}` opens a new one.",
                      reason, id)};
}

/// A look stores the changes, which then outlive the container.
void save_changes(Client& client, const std::string& id, bool tells) {
  const auto report = client.attempt(actors::GetReport{id});
  if (!report) return warn("The changes could not be saved. " + report.error().message);
  warn_each(report->warnings);
  if (!tells || !report->changes || report->changes->files_changed() == 0) return;
  err().line(fmt::format("{}. `sandbox-mcp diff {}` shows the patch.", describe(*report->changes), id));
}

}  // namespace

int run(Client& client, const Shell& shell) try {
  const auto id = client.resolve(shell.id);
  const auto experiment = client.experiment(id);
  auto job = plan_command(shell, experiment, client.settings());
  const bool is_on_terminal = ::isatty(STDIN_FILENO) != 0 && out().is_terminal();
  if (const auto& ours = client.settings().environment; is_on_terminal) {
    job.launch.environment = {"TERM=" + (ours.contains("TERM") ? ours.at("TERM") : "xterm")};
  }
  const auto ending = [&] {
    const Interrupts interrupts(Interrupts::Mode::hold);
    return attend(client, experiment, job,
                  {.input = is_on_terminal ? Attendance::Input::terminal : Attendance::Input::piped});
  }();
  if (ending.cause == Ending::Cause::disconnection) throw explain_disconnection(client, id, ending.reason);
  if (ending.job.oom_killed) warn("The sandbox ran out of memory, and a process in it was killed.");
  // A sandbox of `run_sandbox` promises no patch.
  if (!experiment.identifier) save_changes(client, id, is_on_terminal && shell.command.empty());
  Interrupts::end_if_signalled();
  return ending.code;
} catch (const Error& error) {
  complain(error.message);
  Interrupts::end_if_signalled();
  return kOwnFailure;
}

}  // namespace sandbox::app::cli

#include <filesystem>

#include <re2/re2.h>

#include "app/cli/attendance.hpp"
#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/throwaway.hpp"
#include "project/results/hints.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app::cli {
namespace {

using Cause = Ending::Cause;
using protocol::Json;

/// Names this subcommand's options where the text names a tool's arguments.
std::string with_options(std::string text) {
  static constexpr std::array<std::pair<const char*, const char*>, 12> kOptionWordings{{
      {"Create an experiment with a higher memory_limit", "Pass a higher --memory"},
      {"This experiment has no network", "The sandbox has no network"},
      {"call set_network with network_mode downloads, or with allowed_hosts",
       "pass --network downloads or --allow-host HOST"},
      {"call set_network with it among allowed_hosts", "pass it with --allow-host"},
      {R"('?\ballowed_hosts\b'?)", "--allow-host"},
      {"(?:Install it|Pass argv instead of command), or pick a base_image", "Pass an --image"},
      {R"('?\bbase_image\b'?)", "--image"},
      {R"('?\bnetwork_mode\b'?)", "--network"},
      {R"('?\bmemory_limit\b'?)", "--memory"},
      {R"('?\benvironment_allowlist\b'?)", "--env"},
      {R"('?\bproject_path\b'?)", "DIR"},
      {"^timeout ", "--timeout "},
  }};
  for (const auto& [pattern, wording] : kOptionWordings) RE2::GlobalReplace(&text, pattern, wording);
  return text;
}

ExperimentWish wish_for_sandbox(const Run& run, const JobWish& command) {
  std::error_code unknown;
  const auto folder = std::filesystem::absolute(run.folder, unknown);
  return {.project_path = unknown ? run.folder : folder.string(),
          .base_image = run.image,
          .network_mode = run.network ? std::optional(name_of(*run.network)) : std::nullopt,
          .memory_limit = run.memory,
          .timeout = run.timeout_seconds,
          .environment_allowlist = run.environment,
          .mount_strategy = name_of(MountStrategy::copy),
          .objective = abbreviate("run: " + command.command.value_or(quote_command(command.argv)), 200),
          .allowed_hosts = run.allowed_hosts,
          .environment = run.project_environment};
}

/// A failure of ours is an ending too, since the sandbox must go either way.
Ending try_command(Client& client, const Run& run, const Experiment& experiment, const JobWish& command) try {
  if (Interrupts::signal() != 0) return {.cause = Cause::signal, .code = 128 + Interrupts::signal()};
  const auto job = plan_job(command, JobKind::command, experiment, client.settings());
  // Reading a terminal would swallow what is typed ahead, and stop a run in the background.
  return attend(client, experiment, job,
                {.input = ::isatty(STDIN_FILENO) != 0 ? Attendance::Input::none : Attendance::Input::piped,
                 .output = run.json ? STDERR_FILENO : STDOUT_FILENO,
                 .timeout = std::chrono::seconds(job.timeout_seconds)});
} catch (const Error& error) {
  return {.cause = Cause::disconnection, .code = kOwnFailure, .job = {.error = error.message}};
}

std::optional<std::string> failure_of(const Ending& ending) {
  if (ending.cause == Cause::timeout) {
    return fmt::format("The command was killed after {} s. Pass a larger --timeout if it needs more.",
                       ending.job.timeout_seconds);
  }
  if (ending.cause != Cause::disconnection) return std::nullopt;
  return ending.job.error.value_or(fmt::format("The connection to the sandbox broke ({}).", ending.reason));
}

struct Outcome {
  Ending ending;
  /// Nothing if there was nothing to keep.
  std::optional<std::string> id;
  actors::FullChanges full;
  std::optional<std::string> hint;
};

void list_changes(const ChangeSet& changes) {
  constexpr std::size_t kMostChanges = 40;
  auto table = change_table();
  const auto shown = std::min(changes.changes.size(), kMostChanges);
  for (std::size_t index = 0; index < shown; ++index) table.add(change_row(changes.changes[index]));
  table.print(err());
  if (shown < changes.changes.size())
    err().line(fmt::format("  and {} more", changes.changes.size() - shown));
}

void print_text(const Run& run, const Outcome& outcome) {
  const auto& changes = outcome.full.changes;
  if (const auto failure = failure_of(outcome.ending)) complain(*failure);
  if (outcome.hint) err().line(err().paint(Style::cyan, "hint:") + " " + for_a_person(*outcome.hint));
  warn_each(outcome.full.warnings);
  if (changes.changes.empty()) {
    err().line(err().paint(Style::dim, "No files changed."));
  } else {
    err().line(err().paint(Style::bold, describe(stats_of(changes)) + ", in the copy:"));
    list_changes(changes);
  }
  if (!changes.excluded_paths.empty()) {
    err().line("Ignored or excluded, so in no patch: " + printable(join(changes.excluded_paths, ", ")));
  }
  if (!changes.changes.empty()) {
    err().line(fmt::format(
        "To read the patch:  sandbox-mcp diff {0}\nTo take it:         sandbox-mcp apply {0}", *outcome.id));
  }
  if (run.keep) err().line("To look inside:     sandbox-mcp shell " + *outcome.id);
}

Json or_null(const std::optional<std::string>& text) { return text ? Json(*text) : Json(nullptr); }

Json to_json(const Outcome& outcome) {
  const auto changes = protocol::lift<std::vector<Change>>(protocol::change_shape().shape())
                           .render(outcome.full.changes.changes);
  const auto& ending = outcome.ending;
  return {{"experiment_id", or_null(outcome.id)},
          {"exit_code", ending.code},
          {"timed_out", ending.cause == Cause::timeout},
          {"oom_killed", ending.job.oom_killed},
          {"duration_ms", ending.job.duration_ms.value_or(0)},
          {"error", or_null(failure_of(ending))},
          {"hint", or_null(outcome.hint)},
          {"changes", changes},
          {"warnings", outcome.full.warnings}};
}

/// Whatever signal comes, the sandbox is gone before anything is said, since saying it may block.
Outcome try_in_sandbox(Client& client, const Run& run) {
  const Interrupts interrupts(Interrupts::Mode::hold);
  const auto command = wish_for(run.command);
  const auto experiment = create_throwaway(client, wish_for_sandbox(run, command));
  for (const auto& warning : experiment.warnings) warn(with_options(warning));
  if (auto failure = experiment.environment.failure) {
    RE2::GlobalReplace(&*failure, R"(get_job_result with job_id \w+)",
                       "`sandbox-mcp logs " + experiment.id + "`");
    warn(with_options(*failure));
  }
  Outcome outcome{try_command(client, run, experiment, command), experiment.id};
  if (!run.keep) client.call(actors::Destroy{.experiment_id = experiment.id});
  outcome.full = client.call(actors::ReadChanges{experiment.id});
  auto unreached = client.call(actors::ReadNetwork{experiment.id}).hosts;
  std::erase_if(unreached, [](const HostRecord& host) { return !host.reason; });
  if (!run.keep && outcome.full.changes.changes.empty()) {
    // The record of a build stays for the cache, or for its log.
    const auto& built = experiment.environment;
    if (built.cached || (!built.snapshot_id && !built.failure)) forget(client, *outcome.id);
    outcome.id.reset();
  }
  const auto hint =
      outcome.ending.job.exit_code ? hint_for(outcome.ending.job, experiment, unreached) : std::nullopt;
  if (hint) outcome.hint = with_options(*hint);
  return outcome;
}

}  // namespace

int run(Client& client, const Run& run) try {
  const auto outcome = try_in_sandbox(client, run);
  const auto& job = outcome.ending.job;
  // What follows starts a line, even if the command's output ended in the middle of one.
  const auto is_mid_line = [](const CapturedOutput& output) {
    const auto& end = output.tail.empty() ? output.head : output.tail;
    return !end.empty() && end.back() != '\n';
  };
  const bool shows_ctrl_c = outcome.ending.cause == Cause::signal;
  if (err().is_terminal() &&
      (shows_ctrl_c || is_mid_line(job.err) || (out().is_terminal() && is_mid_line(job.out)))) {
    err().line();
  }
  run.json ? print_json(to_json(outcome)) : print_text(run, outcome);
  Interrupts::end_if_signalled();
  return outcome.ending.code;
} catch (const Error& error) {
  const bool was_only_cancelled = Interrupts::signal() != 0 && error.code == ErrorCode::experiment_destroyed;
  if (!was_only_cancelled) complain(with_options(error.message));
  Interrupts::end_if_signalled();
  return kOwnFailure;
}

}  // namespace sandbox::app::cli

// `ls` and `show`.
#include <span>

#include <fmt/format.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/experiment_text.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app::cli {
namespace {

using protocol::Json;

constexpr std::size_t kMostRows = 20;

Json to_json(const std::vector<Report>& reports) {
  const auto shape = protocol::report_shape()
                         .embed(&Report::experiment, protocol::Object<Experiment>()
                                                         .field("identifier", &Experiment::identifier)
                                                         .field("used_at", &Experiment::used_at))
                         .shape();
  auto list = Json::array();
  for (const auto& report : reports) {
    list.push_back(shape.render(report));
    // It is advice for an agent.
    list.back().erase("next");
  }
  return list;
}

/// Work in flight under a free lock has lost its server, and a look settles it.
bool is_abandoned(Client& client, const Experiment& experiment) {
  return experiment.is_working() && client.state().try_lock(experiment.id) != nullptr;
}

Cell tests_cell(const Report& report) {
  if (!report.test_summary) return {};
  const auto& tests = *report.test_summary;
  auto text = name_of(tests.outcome);
  if (tests.total) text += fmt::format(": {} of {} passed", tests.passed.value_or(0), *tests.total);
  if (tests.skipped > 0) text += fmt::format(", {} skipped", *tests.skipped);
  if (report.edited_since_tests) text += "; edited since";
  return {text, tests.outcome == TestOutcome::passed ? Style::green : Style::red};
}

Cell replay_cell(const Report& report) {
  if (!report.replay) return {};
  const auto& original = report.experiment.replay_of.value();
  const auto first = report.replay->first_difference();
  return first ? Cell{fmt::format("{}; differs from step {} of {}", original, *first + 1,
                                  report.replay->steps_total),
                      Style::red}
               : Cell{original};
}

Cell environment_cell(const ProjectEnvironment& it) {
  if (it.failure) return {for_a_person(*it.failure), Style::red};
  if (it.source == EnvironmentSource::none) return {};
  return {fmt::format("{}{}from {}{}", describe(it.toolchains), it.toolchains.empty() ? "" : ", ",
                      name_of(it.source), it.cached ? ", cached" : "")};
}

void print_facts(const Report& report) {
  const auto& it = report.experiment;
  Table facts(std::vector<Table::Column>(2));
  const auto add = [&facts](const char* name, Cell value) {
    if (!value.text.empty()) facts.add({{name, Style::bold}, std::move(value)});
  };
  add("Experiment", {it.id});
  add("Identifier", {it.identifier.value_or("")});
  add("Objective", {it.objective.value_or("")});
  add("Status", status_cell(it));
  add("Error", {for_a_person(it.error.value_or("")), Style::red});
  add("Project", {it.project_path.value_or("")});
  add("Image", {it.base_image});
  add("Environment", environment_cell(it.environment));
  add("Copy of", {it.parent_id.value_or("")});
  add("Replay of", replay_cell(report));
  add("Network",
      {name_of(it.network_mode) + (it.allowed_hosts.empty() ? "" : ": " + join(it.allowed_hosts, ", "))});
  add("Limits", {fmt::format("{:g} CPU, {} of memory, {} processes", it.limits.cpu,
                             format_byte_size(it.limits.memory_bytes), it.limits.pids)});
  add("Usage", {report.commands_run == 0 ? ""
                                         : fmt::format("{} of CPU, {} of memory at most in one process",
                                                       format_duration(report.usage.cpu_ms),
                                                       format_byte_size(report.usage.peak_memory_bytes))});
  add("Created", {format_age(it.created_at)});
  add("Destroyed", {it.destroyed_at ? format_age(*it.destroyed_at) : ""});
  add("Tests", tests_cell(report));
  add("Artifacts", {report.artifacts > 0 ? std::to_string(report.artifacts) : ""});
  const std::string extent = report.is_partly_applied ? "partly" : "yes";
  add("Applied",
      {report.is_applied ? extent + "; `sandbox-mcp undo " + it.id + "` reverts the last apply" : ""});
  facts.print(out());
}

void print_heading(const std::string& title, const std::string& rest = "") {
  out().line("\n" + out().paint(Style::bold, title) + rest);
}

void print_failures(const TestSummary& tests) {
  if (tests.failures.empty()) return;
  print_heading("Failing tests");
  Table table({{.least_width = 30}, {.least_width = 20}}, "  ");
  for (const auto& failure : tests.failures) table.add({{failure.name}, {failure.message.value_or("")}});
  table.print(out());
}

void print_jobs(const std::vector<Job>& jobs) {
  if (jobs.empty()) return;
  const auto skipped = jobs.size() - std::min(jobs.size(), kMostRows);
  print_heading("Commands", skipped > 0 ? fmt::format(" (the last {} of {})", kMostRows, jobs.size()) : "");
  Table table(
      {{}, {.aligns_right = true}, {.aligns_right = true}, {.aligns_right = true}, {.least_width = 20}},
      "  ");
  for (const auto& job : std::span(jobs).subspan(skipped)) {
    table.add({outcome_cell(job),
               {job.duration_ms ? format_duration(*job.duration_ms) : ""},
               {job.usage ? format_duration(job.usage->cpu_ms) + " CPU" : "", Style::dim},
               {job.usage ? format_byte_size(job.usage->peak_memory_bytes) : "", Style::dim},
               {job.command}});
  }
  table.print(out());
}

void print_hosts(const std::vector<HostRecord>& hosts) {
  if (hosts.empty()) return;
  print_heading("Hosts", hosts.size() > kMostRows ? fmt::format(" ({} of {})", kMostRows, hosts.size()) : "");
  Table table({{.least_width = 20}, {}, {}, {}, {.least_width = 20}}, "  ");
  const auto times = [](std::int64_t count, const char* word, Style style) {
    return count == 0 ? Cell{} : Cell{fmt::format("{} {}", count, word), style};
  };
  for (const auto& it : std::span(hosts).first(std::min(hosts.size(), kMostRows))) {
    table.add({{it.destination.text()},
               times(it.allowed, "allowed", Style::green),
               times(it.refused, "refused", Style::red),
               times(it.failed, "failed", Style::yellow),
               {it.reason.value_or("")}});
  }
  table.print(out());
}

void list_snapshots(Client& client, const Ls& command) {
  const auto snapshots = client.call(actors::ListSnapshots{command.environments});
  if (command.json)
    return print_json(
        protocol::lift<std::vector<Snapshot>>(protocol::snapshot_shape().shape()).render(snapshots));
  if (!command.quiet)
    return snapshots.empty() && out().is_terminal()
               ? out().line(command.environments ? "No cached environments." : "No snapshots.")
               : print_snapshots(snapshots, out());
  for (const auto& snapshot : snapshots) out().line(snapshot.id);
}

void print_changes(Client& client, const Report& report) {
  if (!report.changes) return;
  const auto count = report.changes->files_changed();
  if (count == 0) return print_heading("No changes");
  print_heading("Changes", " (" + describe(*report.changes) + ")");
  const auto& id = report.experiment.id;
  // If the sandbox cannot be examined, the report has said so.
  const auto view = client.attempt(actors::InspectChanges{{.max_files = kMostRows}, id},
                                   {.on_warning = [](const std::string& /*as the report has*/) {}});
  if (!view) return;
  auto table = change_table();
  for (const auto& shown : view->changes) table.add(change_row(shown.change));
  table.print(out());
  if (const auto more = count - std::ssize(view->changes); more > 0) {
    out().line(fmt::format("  and {} more: sandbox-mcp diff --stat {}", more, id));
  }
}

}  // namespace

int run(Client& client, const Ls& command) {
  if (command.snapshots || command.environments) {
    list_snapshots(client, command);
    return 0;
  }
  const auto reports =
      client.call(actors::SurveyExperiments{.limit = INT64_MAX, .includes_destroyed = command.all});
  if (command.json) {
    print_json(to_json(reports));
  } else if (command.quiet) {
    for (const auto& report : reports) out().line(report.experiment.id);
  } else if (reports.empty() && out().is_terminal()) {
    out().line(command.all ? "No experiments in " + printable(client.settings().state_dir) + "."
                           : "No sandboxes. `sandbox-mcp ls -a` lists destroyed experiments too.");
  } else {
    print_experiments(reports, out());
    for (const auto& report : reports) {
      for (const auto& warning : report.warnings) warn(report.experiment.id + ": " + warning);
    }
  }
  if (command.json || command.quiet) return 0;
  if (const auto cached = client.call(actors::ListSnapshots{.of_environments = true}); !cached.empty()) {
    print_heading("Cached environments");
    print_snapshots(cached, out());
  }
  return 0;
}

int run(Client& client, const Show& command) {
  const auto id = client.resolve(command.id);
  const auto is_creating = client.experiment(id).status == ExperimentStatus::creating;
  // A look would wait until the creation is over.
  const auto reports = is_creating ? client.call(actors::ListReports{}) : std::vector<Report>();
  const auto stored = std::ranges::find(reports, id, [](const Report& one) { return one.experiment.id; });
  const bool looks = stored == reports.end() || is_abandoned(client, stored->experiment);
  const auto report = looks ? client.call(actors::GetReport{id}) : *stored;
  if (command.json) {
    print_json(to_json({report}).front());
    return 0;
  }
  print_facts(report);
  if (report.test_summary) print_failures(*report.test_summary);
  print_jobs(client.call(actors::ReadJobs{id}));
  print_hosts(client.call(actors::ReadNetwork{id}).hosts);
  if (looks) print_changes(client, report);
  warn_each(protocol::all_warnings(report));
  return 0;
}

}  // namespace sandbox::app::cli

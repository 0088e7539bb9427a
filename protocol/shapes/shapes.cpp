#include "protocol/shapes/shapes.hpp"

#include <set>

#include <fmt/format.h>

#include "core/base/url.hpp"

namespace sandbox::protocol {
namespace {

using actors::Created;
using project::ChangeView;
using project::ShownChange;

Object<Excerpt> excerpt_shape(const std::string& stream) {
  return Object<Excerpt>().field(stream, &Excerpt::text).field(stream + "_truncated", &Excerpt::truncated);
}

std::optional<std::int64_t> lifetime_ms(const Experiment& experiment) {
  const auto end = experiment.destroyed_at ? experiment.destroyed_at : experiment.completed_at;
  return end ? std::optional((*end - experiment.created_at).count()) : std::nullopt;
}

const char* sandbox_state(const Experiment& it) {
  return it.has_live_sandbox() || it.status == ExperimentStatus::creating ? "LIVE" : "DESTROYED";
}

std::optional<std::string> next_after(const ShownJob& shown) {
  const auto& [job, output] = shown;
  if (output.has_more) {
    return fmt::format("There is more. Call again with stream \"{}\" and offset {}.",
                       name_of(*output.has_more), *output.next_offset);
  }
  if (job.finished()) return std::nullopt;
  if (job.kind == JobKind::interactive)
    return "Type into it with send_job_input, or stop it with cancel_job.";
  if (job.ports && !job.ports->empty()) {
    return fmt::format(
        "It runs on beside your commands, until cancel_job stops it. To see it, the user can run: "
        "sandbox-mcp "
        "forward {} {}",
        job.experiment_id, job.ports->front());
  }
  if (job.is_lasting()) {
    return output.matched == true ? "It runs on beside your commands."
                                  : "It runs until cancel_job stops it. Call get_job_result with wait_for to "
                                    "wait until it is ready.";
  }
  return fmt::format(
      "The job goes on. Call get_job_result with job_id {} to wait for it, or cancel_job to stop it.",
      job.id);
}

std::optional<std::string> next_after_creation(const Created& created) {
  const auto& experiment = created.experiment;
  if (experiment.status == ExperimentStatus::creating || !experiment.entrypoint_job ||
      experiment.environment.failure) {
    return next_for(experiment, created.progress);
  }
  return fmt::format(
      "The entrypoint is starting. Call get_job_result with job_id {} and wait_for, to wait until it is "
      "ready.",
      *experiment.entrypoint_job);
}

struct ShownService {
  SideService service;
  ServiceStatus status = ServiceStatus::starting;

  std::vector<std::uint16_t> ports() const {
    std::set all(service.open_ports.begin(), service.open_ports.end());
    for (const auto& [target, published] : service.ports) {
      if (service.open_ports.empty() || all.contains(target)) all.insert({target, published});
    }
    return {all.begin(), all.end()};
  }
};

Object<Experiment> companions_shape() {
  const auto services = [](const Experiment& experiment) {
    std::vector<ShownService> shown;
    shown.reserve(experiment.services.size());
    for (const auto& it : experiment.services) shown.push_back({it, experiment.status_of(it)});
    return shown;
  };
  return Object<Experiment>()
      .field("entrypoint_job_id", &Experiment::entrypoint_job)
      .field_unless_empty("keep_running_job_ids", &Experiment::kept_running)
      .field_if(
          "services", [](const Experiment& it) { return !it.services.empty(); }, services,
          Object<ShownService>()
              .field("name", [](const ShownService& it) { return it.service.name; })
              .field("status", &ShownService::status)
              .field("ports", &ShownService::ports)
              .field("job_id",
                     [](const ShownService& it) {
                       return it.service.job_id.empty() ? std::nullopt : std::optional(it.service.job_id);
                     }))
      .field_unless_empty("available_services", &Experiment::available_services);
}

Object<Report> applied_shape() {
  return Object<Report>()
      .field("applied", [](const Report& it) { return it.is_applied && !it.is_partly_applied; })
      .field("partly_applied", &Report::is_partly_applied);
}

Object<Limits> limits_shape() {
  return Object<Limits>()
      .field("cpu", &Limits::cpu)
      .field("memory", [](const Limits& limits) { return format_byte_size(limits.memory_bytes); })
      .field("timeout", &Limits::timeout_seconds)
      .field("pids", &Limits::pids);
}

Object<ProjectEnvironment> environment_shape() {
  return Object<ProjectEnvironment>()
      .field("status", &ProjectEnvironment::status)
      .field("source", &ProjectEnvironment::source)
      .field("toolchains", &ProjectEnvironment::toolchains, toolchain_shape())
      .field("steps", &ProjectEnvironment::steps,
             Object<StepResult>()
                 .field("command", &StepResult::command)
                 .field("job_id", &StepResult::job_id)
                 .field("exit_code", &StepResult::exit_code))
      .field("cached", &ProjectEnvironment::cached);
}

Object<TestSummary> test_summary_shape() {
  return Object<TestSummary>()
      .field("outcome", &TestSummary::outcome)
      .field_unless_empty("reason", &TestSummary::reason)
      .field_unless_empty("incomplete", &TestSummary::incomplete)
      .field_unless_empty("unread_changes", &TestSummary::unread_changes)
      .field("framework", &TestSummary::framework)
      .field("detected", &TestSummary::detected)
      .field("total", &TestSummary::total)
      .field("passed", &TestSummary::passed)
      .field("failed", &TestSummary::failed)
      .field("skipped", &TestSummary::skipped)
      .field("failing_tests", &TestSummary::failing_tests)
      .field("failures", &TestSummary::failures,
             Object<TestFailure>()
                 .field("name", &TestFailure::name)
                 .field("file", &TestFailure::file)
                 .field("line", &TestFailure::line)
                 .field("message", &TestFailure::message)
                 .field("count", &TestFailure::count))
      .field("failures_total", &TestSummary::failures_total);
}

}  // namespace

std::vector<std::string> all_warnings(const Report& report) {
  auto warnings = report.experiment.warnings;
  const auto& loss = report.experiment.loss;
  if (loss && loss->lacks_work && std::ranges::count(warnings, loss->note) == 0)
    warnings.push_back(loss->note);
  append(warnings, report.warnings);
  return warnings;
}

std::optional<std::string> next_for(const Experiment& experiment, const std::string& progress) {
  if (experiment.status != ExperimentStatus::creating) {
    const auto& failure = experiment.environment.failure;
    if (!failure || !experiment.is_usable()) return std::nullopt;
    return *failure + " The sandbox is usable, but its tests may lack what they need.";
  }
  return fmt::format("Creation goes on{}. Call get_experiment with experiment_id {} to wait for it.",
                     progress.empty() ? "" : " (" + progress + ")", experiment.id);
}

Object<Toolchain> toolchain_shape() {
  return Object<Toolchain>().field("name", &Toolchain::name).field("version", &Toolchain::version);
}

Object<Usage> usage_shape() {
  return Object<Usage>()
      .field("cpu_ms", &Usage::cpu_ms)
      .field("peak_memory_bytes", &Usage::peak_memory_bytes);
}

Object<Experiment> summary_shape() {
  return Object<Experiment>()
      .field("experiment_id", &Experiment::id)
      .field("status", &Experiment::status)
      .field("usable", &Experiment::is_usable)
      .field("project_name", &Experiment::project_name)
      .field("project_path", &Experiment::project_path)
      .field("objective", &Experiment::objective)
      .field("base_image", &Experiment::base_image)
      .field("network_mode", &Experiment::network_mode)
      .field_unless_empty("parent_id", &Experiment::parent_id)
      .field_unless_empty("replay_of", &Experiment::replay_of)
      .field("stopped", [](const Experiment& it) { return it.is_stopped(current_time()); })
      .field("created_at", &Experiment::created_at)
      .field("destroyed_at", &Experiment::destroyed_at);
}

Object<ShownJob> shown_job_shape() {
  const auto job = [](const ShownJob& shown) -> const Job& { return shown.job; };
  return Object<ShownJob>()
      .embed(job, Object<Job>()
                      .field("job_id", &Job::id)
                      .field("experiment_id", &Job::experiment_id)
                      .field("status", &Job::status)
                      .field("command", &Job::command)
                      .field("exit_code", &Job::exit_code)
                      .field_unless_empty("ports", &Job::ports)
                      .field("test_summary", &Job::test_summary, test_summary_shape()))
      .embed(&ShownJob::output, Object<ShownOutput>()
                                    .embed(&ShownOutput::out, excerpt_shape("stdout"))
                                    .embed(&ShownOutput::err, excerpt_shape("stderr")))
      .embed(job, Object<Job>()
                      .field("stdout_bytes", [](const Job& it) { return it.out.total_bytes; })
                      .field("stderr_bytes", [](const Job& it) { return it.err.total_bytes; })
                      .field("duration_ms", &Job::duration_ms)
                      .field("usage", &Job::usage, usage_shape())
                      .field("oom_killed", &Job::oom_killed)
                      .field("error", &Job::error)
                      .field("hint", &Job::hint)
                      .field("warnings", &Job::warnings))
      .field("next", next_after);
}

Object<Job> job_shape(const Settings& settings) {
  const auto limit = static_cast<std::size_t>(settings.inline_output_bytes);
  return Object<Job>().embed([limit](const Job& job) { return ShownJob{job, show_output(job, {}, limit)}; },
                             shown_job_shape());
}

Object<Created> created_shape(const Settings& settings) {
  const auto skipped = Object<SkippedPaths>()
                           .field("reason", &SkippedPaths::reason)
                           .field("count", &SkippedPaths::count)
                           .field("examples", &SkippedPaths::examples);
  return Object<Created>()
      .embed(&Created::experiment, Object<Experiment>()
                                       .field("experiment_id", &Experiment::id)
                                       .field("status", &Experiment::status)
                                       .field("base_image", &Experiment::base_image)
                                       .field("environment", &Experiment::environment, environment_shape())
                                       .field("network_mode", &Experiment::network_mode)
                                       .field("allowed_hosts", &Experiment::allowed_hosts)
                                       .field("mount_strategy", &Experiment::mount_strategy)
                                       .field("workspace_path", &Experiment::workspace_path)
                                       .field("resource_limits", &Experiment::limits, limits_shape())
                                       .field("project_name", &Experiment::project_name)
                                       .field("objective", &Experiment::objective)
                                       .field("files_copied", &Experiment::files_copied)
                                       .field("skipped", &Experiment::skipped, skipped)
                                       .field("environment_passed", &Experiment::environment_keys)
                                       .embed(std::identity(), companions_shape())
                                       .field("warnings", &Experiment::warnings))
      .field("setup_jobs", &Created::setup_jobs, job_shape(settings))
      .field("next", next_after_creation);
}

Object<Replay> replay_shape() {
  return Object<Replay>()
      .field("first_difference", &Replay::first_difference)
      .field("steps_total", &Replay::steps_total)
      .field("steps", &Replay::steps,
             Object<ReplayStep>()
                 .field("index", &ReplayStep::index)
                 .field("kind", &ReplayStep::kind)
                 .field("summary", &ReplayStep::summary)
                 .field("original_exit_code", &ReplayStep::original_exit_code)
                 .field("exit_code", &ReplayStep::exit_code)
                 .field("same", &ReplayStep::same)
                 .field_unless_empty("note", &ReplayStep::note)
                 .field_unless_empty("job_id", &ReplayStep::job_id));
}

Object<Snapshot> snapshot_shape() {
  return Object<Snapshot>()
      .field("snapshot_id", &Snapshot::id)
      .field("name", &Snapshot::name)
      .field("status", &Snapshot::status)
      .field("size_bytes", &Snapshot::size_bytes)
      .embed(&Snapshot::source, Object<Experiment>()
                                    .field("experiment_id", &Experiment::id)
                                    .field("project_path", &Experiment::project_path)
                                    .field("base_image", &Experiment::base_image))
      .field("created_at", &Snapshot::created_at)
      .field("used_at", &Snapshot::used_at);
}

Object<ChangeStats> stats_shape() {
  return Object<ChangeStats>()
      .field("files_created", &ChangeStats::files_created)
      .field("files_modified", &ChangeStats::files_modified)
      .field("files_deleted", &ChangeStats::files_deleted)
      .field("files_changed", &ChangeStats::files_changed)
      .field("insertions", &ChangeStats::insertions)
      .field("deletions", &ChangeStats::deletions);
}

Object<Change> change_shape() {
  return Object<Change>()
      .field("path", &Change::path)
      .field("change_type", &Change::type)
      .field("insertions", &Change::insertions)
      .field("deletions", &Change::deletions)
      .field("binary", &Change::binary);
}

Object<Report> listed_shape() {
  return Object<Report>()
      .embed(&Report::experiment, summary_shape())
      .field("changes", &Report::changes, stats_shape())
      .embed(std::identity(), applied_shape())
      .field_unless_empty("note", [](const Report& it) {
        return it.experiment.loss ? it.experiment.loss->note : join(it.warnings, " ");
      });
}

Object<Report> report_shape() {
  return Object<Report>()
      .embed(&Report::experiment, summary_shape()
                                      .field("resources", &Experiment::limits, limits_shape())
                                      .field("environment", &Experiment::environment, environment_shape())
                                      .field("duration_ms", lifetime_ms)
                                      .field("sandbox", sandbox_state)
                                      .embed(std::identity(), companions_shape())
                                      .field("error", &Experiment::error))
      .field("host_working_tree", [](const Report& it) { return it.is_applied ? "APPLIED" : "UNCHANGED"; })
      .embed(std::identity(), applied_shape())
      .field("commands_run", &Report::commands_run)
      .field("failed_commands", &Report::failed_commands)
      .field("test_summary", &Report::test_summary, test_summary_shape())
      .field("changes", &Report::changes, stats_shape())
      .field("artifacts", &Report::artifacts)
      .field("usage", &Report::usage, usage_shape())
      .field_if(
          "replay", [](const Report& it) { return it.replay.has_value(); }, &Report::replay, replay_shape())
      .field("warnings", all_warnings)
      .field("next", [](const Report& report) { return next_for(report.experiment, report.progress); });
}

Object<ChangeView> changes_shape() {
  const auto change = Object<ShownChange>()
                          .embed(&ShownChange::change, change_shape())
                          .field("size_bytes", &ShownChange::size_bytes)
                          .field("diff", &ShownChange::diff);
  return Object<ChangeView>()
      .field("experiment_id", &ChangeView::experiment_id)
      .field("files_created", &ChangeView::created)
      .field("files_modified", &ChangeView::modified)
      .field("files_deleted", &ChangeView::deleted)
      .field("insertions", [](const ChangeView& view) { return view.chosen.insertions; })
      .field("deletions", [](const ChangeView& view) { return view.chosen.deletions; })
      .field("totals", &ChangeView::totals, stats_shape())
      .field("excluded_paths", &ChangeView::excluded_paths)
      .field("changes", &ChangeView::changes, change)
      .field("truncated", &ChangeView::truncated)
      .field("note", [](const ChangeView& view) {
        return view.notes.empty() ? std::nullopt : std::optional(join(view.notes, " "));
      });
}

Object<Artifact> artifact_shape() {
  const auto download_url = [](const Artifact& it) {
    const auto folder = "/artifacts/" + it.experiment_id + "/";
    return folder + "latest/" +
           url_encode(it.host_path.substr(it.host_path.find(folder) + folder.size()), "/");
  };
  return Object<Artifact>()
      .field("id", &Artifact::id)
      .field("experiment_id", &Artifact::experiment_id)
      .field("sandbox_path", &Artifact::sandbox_path)
      .field("host_path", &Artifact::host_path)
      .field("download_url", download_url)
      .field("size_bytes", &Artifact::size_bytes)
      .field("sha256", &Artifact::sha256)
      .field("collected_at", &Artifact::collected_at);
}

Object<Health> health_shape() {
  return Object<Health>()
      .field("backend", &Health::backend)
      .field("docker_host", &Health::docker_host)
      .field("server_version", &Health::server_version)
      .field("api_version", &Health::api_version)
      .field("os", &Health::os)
      .field("arch", &Health::arch);
}

Object<Settings> defaults_shape() {
  return Object<Settings>()
      .field("base_image", &Settings::default_base_image)
      .field("network_mode", &Settings::default_network_mode)
      .field("mount_strategy", &Settings::default_mount_strategy)
      .embed(&Settings::default_limits, bounds_shape());
}

Object<Limits> bounds_shape() {
  return Object<Limits>()
      .field("cpu_limit", &Limits::cpu)
      .field("memory_limit", [](const Limits& limits) { return format_byte_size(limits.memory_bytes); })
      .field("timeout_seconds", &Limits::timeout_seconds);
}

}  // namespace sandbox::protocol

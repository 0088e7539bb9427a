#include <fmt/format.h>

#include "protocol/shapes/shapes.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol {
namespace {

using namespace actors;

Declare<ServiceWish> service_record() {
  const auto read_command = [](const Argument& argument, const Json& json, ServiceWish& wish) {
    if (unquoted(json).is_array()) return read(argument, json, wish.command);
    std::string text;
    read(argument, json, text);
    wish.command = words_of_command(text);
  };
  return Declare<ServiceWish>({"a service"})
      .required("name", &ServiceWish::name, "Alone, it names one of the project's compose file.",
                {.max_bytes = 100})
      .optional("image", &ServiceWish::image, "Such as postgres:17.")
      .optional("env", &ServiceWish::variables, "Its variables.")
      .custom({"command"}, type_schema("string"), "In place of the image's.", read_command)
      .optional("ready", &ServiceWish::ready, "A command that succeeds once it is ready.");
}

Tool create_experiment(const Settings& settings) {
  const auto& usual = settings.default_limits;
  const auto service = service_record();
  const auto read_services = [service](const Argument& argument, const Json& json,
                                       CreateExperiment& request) {
    const auto list = unquoted(json);
    if (!list.is_array()) throw argument.invalid(R"(must be a list of objects, such as [{"name": "db"}])");
    for (const auto& item : list) {
      request.services.push_back(service.read_object(fmt::format("services[{}]", request.services.size()),
                                                     item.is_string() ? Json{{"name", item}} : item));
    }
  };
  return Declare<CreateExperiment>(
             {"create_experiment", "Create an experiment", Effect::runs,
              "Start a disposable sandbox with a copy of a project, for anything risky or messy. With "
              "project_path alone it gets the project's toolchain and dependencies, so run_tests can follow. "
              "The copy includes uncommitted work and git history, and leaves out secret files and what git "
              "ignores; the host is never changed. Read 'warnings' and 'next', and call destroy_experiment "
              "when done."})
      .optional("project_path", &CreateExperiment::project_path,
                "Absolute path of the project's folder on the host. Leave out for an empty workspace.")
      .optional("environment", &CreateExperiment::environment,
                fmt::format(
                    "auto: install what the project's files call for, once; later it is cached. none. Or the "
                    "path of a devcontainer.json or Dockerfile. Default: {}.",
                    settings.builds_environments
                        ? "auto, unless base_image, setup_commands or from_snapshot is given"
                        : "none"),
                {.max_bytes = 1000})
      .optional(
          "base_image", &CreateExperiment::base_image,
          fmt::format("An image of your choice, such as node:20; pulled if missing. Add environment auto to "
                      "install the dependencies on it. {}Default: the environment's, else {}.",
                      settings.host.why_not_offered.empty()
                          ? "host: this machine's own toolchains and installed dependencies, with no image. "
                          : "",
                      settings.default_base_image))
      .optional("network_mode", &CreateExperiment::network_mode,
                fmt::format("none: offline. downloads: fetch from package registries, send nothing. "
                            "allowlist: only allowed_hosts. "
                            "restricted: any public host. enabled: the engine's shared network. Default: {}.",
                            name_of(settings.default_network_mode)),
                {.choices = all_names<NetworkMode>()})
      .optional("allowed_hosts", &CreateExperiment::allowed_hosts,
                "Hosts to reach, such as a package registry: name, *.name or name:port. Alone, it "
                "implies network_mode allowlist.",
                {.max = 200, .max_bytes = 300})
      .optional("from_snapshot", &CreateExperiment::from_snapshot,
                "Start with the image and files of this snapshot, by name or id. With project_path, the "
                "project's files are the host's, and what was installed stays.",
                {.max_bytes = 1000})
      .optional("cpu_limit", &CreateExperiment::cpu_limit, fmt::format("Cores. Default: {}.", usual.cpu))
      .optional("memory_limit", &CreateExperiment::memory_limit,
                fmt::format("Such as 512MB or 4GB. Default: {}.", format_byte_size(usual.memory_bytes)))
      .optional("timeout", &CreateExperiment::timeout,
                fmt::format("Seconds for each command, unless it says otherwise. Default: {}.",
                            usual.timeout_seconds))
      .optional("environment_allowlist", &CreateExperiment::environment_allowlist,
                "Variables to set: NAME=value, or NAME for the server's value. Names that look like "
                "credentials are dropped.",
                {.max = 500})
      .optional("setup_commands", &CreateExperiment::setup_commands,
                "Shell commands to run first, in order, stopping at the first failure.", {.max = 100})
      .optional("mount_strategy", &CreateExperiment::mount_strategy,
                fmt::format(
                    "READ_ONLY_BIND_MOUNT also copies installed packages, and none can change. Default: {}.",
                    name_of(settings.default_mount_strategy)),
                {.choices = all_names<MountStrategy>()})
      .optional("objective", &CreateExperiment::objective, "What you are trying, in a few words.",
                {.max_bytes = kMaxLabelBytes})
      .optional("include", &CreateExperiment::include,
                "Globs of ignored files to copy too, such as node_modules. Never secrets.",
                {.max = 100, .max_bytes = 1000})
      .optional("exclude", &CreateExperiment::exclude, "Globs of files to leave out, such as data/ or *.mp4.",
                {.max = 100, .max_bytes = 1000})
      .optional("history", &CreateExperiment::history, "false: no git repository in the sandbox.")
      .optional("workdir", &CreateExperiment::workdir, "The folder in which commands run by default.")
      .optional("test_command", &CreateExperiment::test_command, "What run_tests runs by default.")
      .optional("user", &CreateExperiment::user, "Owns the files and runs the commands, such as nobody.",
                {.max_bytes = 256})
      .custom({"services"}, list_schema(service.schema()),
              "Databases and the like, each in its own container, reached by name or on localhost. Forks "
              "copy their data.",
              read_services)
      .optional("run_entrypoint", &CreateExperiment::run_entrypoint,
                "Also start the image's own service, such as a database, as a job that stays running.")
      .returns(created_shape(settings));
}

Tool get_experiment() {
  return Declare<GetReport>(
             {"get_experiment", "Get an experiment's report", Effect::reads,
              "Sum up one experiment: its status, commands run, last test result and change totals. "
              "It waits for one that is CREATING, and works after a destroy."})
      .experiment_id()
      .returns(report_shape());
}

Tool list_experiments() {
  return Declare<SurveyExperiments>({"list_experiments", "List experiments", Effect::reads,
                                     "List experiments, newest first, from earlier conversations too. Use it "
                                     "to find a usable sandbox to reuse or destroy."})
      .optional("status", &SurveyExperiments::status, "Only those with this status.")
      .optional("limit", &SurveyExperiments::limit, "How many at most.", {.min = 1, .max = 200})
      .returns(lift<std::vector<Report>>(listed_shape()));
}

/// The figures of an entry that `dimensions` also lays side by side.
Object<Candidate> figures_shape() {
  return Object<Candidate>()
      .field("tests_failed", &Candidate::tests_failed)
      .field("tests_passed", &Candidate::tests_passed)
      .field("last_exit_code", [](const Candidate& it) { return it.report.last_exit_code; })
      .field("files_changed", &Candidate::files_changed)
      .field("duration_ms", [](const Candidate& it) { return it.report.job_time_ms; })
      .field("failed_commands", [](const Candidate& it) { return it.report.failed_commands; })
      .field("usage", [](const Candidate& it) { return it.report.usage; }, usage_shape());
}

Shape<std::vector<Candidate>> dimensions_shape() {
  const auto figures = figures_shape();
  auto schema = type_schema("object");
  for (const auto& [name, figure] : figures.schema.at("properties").items()) {
    add_property(schema, name, {{"type", "object"}, {"additionalProperties", figure}});
  }
  return {schema, [render = figures.render](const std::vector<Candidate>& candidates) {
            auto dimensions = Json::object();
            for (const auto& candidate : candidates) {
              const auto row = render(candidate);
              for (const auto& [name, value] : row.items()) {
                dimensions[name][candidate.report.experiment.id] = value;
              }
            }
            return dimensions;
          }};
}

Object<Candidate> entry_shape() {
  const auto lines = [](std::int64_t ChangeStats::* count) {
    return
        [count](const Report& it) { return it.changes ? std::optional(*it.changes.*count) : std::nullopt; };
  };
  return Object<Candidate>()
      .field("experiment_id", [](const Candidate& it) { return it.report.experiment.id; })
      .field("label", &Candidate::label)
      .embed(std::identity(), figures_shape())
      .embed(
          &Candidate::report,
          Object<Report>()
              .field("base_image", [](const Report& it) { return it.experiment.base_image; })
              .field("status", [](const Report& it) { return it.experiment.status; })
              .field("outcome",
                     [](const Report& it) {
                       return it.test_summary ? std::optional(it.test_summary->outcome) : std::nullopt;
                     })
              .field("failing_tests",
                     [](const Report& it) { return it.test_summary.value_or(TestSummary{}).failing_tests; })
              .field("commands_run", &Report::commands_run)
              .field("artifacts", &Report::artifacts)
              .field("insertions", lines(&ChangeStats::insertions))
              .field("deletions", lines(&ChangeStats::deletions)));
}

Tool compare_experiments() {
  return Declare<Compare>(
             {"compare_experiments", "Compare experiments", Effect::reads,
              "Rank rival approaches, each tried in its own experiment: by test outcome, then the size of "
              "the change, then time. Call run_tests in each first, and read 'notes' before you trust the "
              "recommendation. Destroyed experiments count too."})
      .required("experiment_ids", &Compare::experiment_ids, "Those to compare.", {.min = 2, .max = 50})
      .optional("labels", &Compare::labels, "A name for each id. Default: its objective, else its image.",
                {.max_bytes = kMaxLabelBytes})
      .returns(Object<Comparison>()
                   .field("recommendation", &Comparison::recommendation)
                   .field("recommended_experiment_id", &Comparison::recommended_id)
                   .field("notes", &Comparison::notes)
                   .field("experiments", &Comparison::candidates, entry_shape())
                   .field("dimensions", &Comparison::candidates, dimensions_shape()));
}

Tool destroy_experiment() {
  return Declare<Destroy>(
             {"destroy_experiment", "Destroy an experiment", Effect::ends,
              "Cancel an experiment's jobs, remove its sandbox and free its slot. Its report, logs, patch "
              "and collected artifacts are kept, and it can still be applied. Safe to call twice."})
      .experiment_id()
      .optional("discard_changes", &Destroy::discard_changes,
                "Destroy without saving the patch first. Only for a sandbox that cannot be examined.")
      .returns(Object<Destroyed>()
                   .field("experiment_id", [](const Destroyed& it) { return it.report.experiment.id; })
                   .field("status", [](const Destroyed& it) { return it.report.experiment.status; })
                   .field("already_destroyed", &Destroyed::already_destroyed)
                   .field("container_removed", &Destroyed::container_removed)
                   // Means the copy of the project, and not one of `snapshot_experiment`.
                   .field("snapshot_removed",
                          [](const Destroyed& it) {
                            return !it.already_destroyed && it.report.experiment.files_copied.has_value();
                          })
                   .field("jobs_cancelled", &Destroyed::jobs_cancelled)
                   .field("report", &Destroyed::report, report_shape()));
}

Tool check_sandbox_runtime(const Settings& settings) {
  const auto terms = Object<Settings>()
                         .field("defaults", std::identity(), defaults_shape())
                         .field("ceilings", std::identity(),
                                Object<Settings>()
                                    .embed(&Settings::max_limits, bounds_shape())
                                    .field("concurrent_experiments", &Settings::max_concurrent_experiments)
                                    .field("disk_bytes", &Settings::max_disk_bytes)
                                    .field("snapshots", &Settings::max_snapshots))
                         .field("allowed_hosts", &Settings::allowed_hosts)
                         .field("allowed_network_modes", &Settings::allowed_network_modes);
  return Declare<CheckRuntime>(
             {"check_sandbox_runtime", "Check the runtime", Effect::reads,
              "See whether the container engine answers, and this server's defaults and ceilings. "
              "Use it after DOCKER_UNAVAILABLE, or before asking for large limits."})
      .returns(health_shape().embed([&settings](const Health& /*any*/) { return settings; }, terms));
}

}  // namespace

std::vector<Tool> experiment_tools(const Settings& settings) {
  return {create_experiment(settings), get_experiment(),     list_experiments(),
          compare_experiments(),       destroy_experiment(), check_sandbox_runtime(settings)};
}

}  // namespace sandbox::protocol

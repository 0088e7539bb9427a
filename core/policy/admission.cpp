#include "core/policy/admission.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/bad_argument.hpp"
#include "core/base/globs.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/policy/environment.hpp"
#include "core/policy/hosts.hpp"
#include "core/policy/images.hpp"
#include "core/policy/on_host.hpp"
#include "core/policy/paths.hpp"
#include "core/policy/runs.hpp"

namespace sandbox {
namespace {

/// The least that engines accept.
constexpr double kMinCpu = 0.01;
constexpr std::int64_t kMinMemory = 6 * kMiB;
/// It travels with the command, in one request to the guest.
constexpr std::size_t kMaxInputBytes = 512 * kKiB;

Error violation(const std::string& field, const std::string& value, const std::string& rule) {
  const auto shown = abbreviate(value, 80);
  return {ErrorCode::policy_violation,
          fmt::format("{} cannot be '{}'. Use {}.", field, shown, rule),
          {{"field", field}, {"value", shown}, {"limit", rule}}};
}

template <NamedEnum E>
E choose(const std::string& field, const std::optional<std::string>& wanted, E fallback) {
  if (!wanted) return fallback;
  if (const auto chosen = parse_name<E>(*wanted)) return *chosen;
  throw violation(field, *wanted, "one of " + join(all_names<E>(), ", "));
}

template <class T, class Show = std::identity>
T clamp(std::string_view field, T wanted, T ceiling, std::vector<std::string>& warnings, Show show = {}) {
  if (wanted <= ceiling) return wanted;
  warnings.push_back(
      fmt::format("{} was clamped from {} to the maximum, {}.", field, show(wanted), show(ceiling)));
  return ceiling;
}

std::int64_t choose_timeout(std::int64_t wanted, const Settings& settings,
                            std::vector<std::string>& warnings) {
  if (wanted <= 0) throw violation("timeout", std::to_string(wanted), "a positive number of seconds");
  return clamp("timeout", wanted, settings.max_limits.timeout_seconds, warnings);
}

Limits choose_limits(const ExperimentWish& wish, const Settings& settings,
                     std::vector<std::string>& warnings) {
  const auto& usual = settings.default_limits;
  const auto& most = settings.max_limits;
  const auto cpu = wish.cpu_limit.value_or(usual.cpu);
  if (cpu < kMinCpu) throw violation("cpu_limit", fmt::to_string(cpu), "at least 0.01 cores");
  const auto memory = wish.memory_limit ? parse_byte_size(*wish.memory_limit) : usual.memory_bytes;
  if (!memory || *memory < kMinMemory) {
    throw violation("memory_limit", wish.memory_limit.value_or(""),
                    "a size of at least 6MB, such as 512MB or 2GB");
  }
  return {.cpu = clamp("cpu_limit", cpu, most.cpu, warnings),
          .memory_bytes = clamp("memory_limit", *memory, most.memory_bytes, warnings, format_byte_size),
          .timeout_seconds = choose_timeout(wish.timeout.value_or(usual.timeout_seconds), settings, warnings),
          .pids = clamp("The pids limit", usual.pids, most.pids, warnings)};
}

void check_command_size(const std::string& command, const char* argument) {
  if (command.size() <= kMaxCommandBytes) return;
  throw Error(ErrorCode::invalid_argument,
              "The command is longer than 120 KB. Save it with write_sandbox_file, and run that file.",
              {{"argument", argument}});
}

bool downloads(const std::string& command) {
  static const RE2 fetch(R"(\b(curl|wget|git\s+(clone|fetch|pull))\b)");
  return RE2::PartialMatch(command, fetch) || is_install_command(command);
}

std::string choose_user(const std::optional<std::string>& wanted, const Settings& settings) {
  if (!is_given(wanted)) return "";
  if (!settings.sandbox_user) return std::string(trim(*wanted));
  throw violation("user", *wanted,
                  fmt::format("no 'user': SANDBOX_MCP_SANDBOX_USER makes every command run as {}",
                              *settings.sandbox_user));
}

void check_hosts(const std::vector<std::string>& hosts, const Settings& settings) {
  for (const auto& host : hosts) {
    if (settings.allowed_hosts.empty() || covers_entry(settings.allowed_hosts, host)) continue;
    throw violation("allowed_hosts", host,
                    "hosts that SANDBOX_MCP_ALLOWED_HOSTS permits: " + join(settings.allowed_hosts, ", "));
  }
}

std::vector<std::string> choose_hosts(const std::vector<std::string>& wanted, NetworkMode mode,
                                      const Settings& settings) {
  if (mode != NetworkMode::allowlist && wanted.empty()) return {};
  // A request's path can carry data too, so naming a host takes the right that an allowlist does.
  if (mode == NetworkMode::downloads &&
      std::ranges::count(settings.allowed_network_modes, NetworkMode::allowlist) == 0) {
    throw violation("allowed_hosts", wanted.front(),
                    "no allowed_hosts, since SANDBOX_MCP_ALLOWED_NETWORK_MODES leaves out allowlist");
  }
  if (mode != NetworkMode::allowlist && mode != NetworkMode::downloads) {
    throw bad_argument("allowed_hosts", fmt::format("would not hold with network_mode {}. Use network_mode "
                                                    "allowlist or downloads, or leave the hosts out",
                                                    name_of(mode)));
  }
  if (wanted.empty() && settings.allowed_hosts.empty()) {
    throw bad_argument("allowed_hosts",
                       "is needed with network_mode allowlist. Name the hosts to download from");
  }
  std::vector<std::string> hosts;
  for (const auto& text : wanted.empty() ? settings.allowed_hosts : wanted) {
    const auto entry = read_host_entry(text);
    if (!entry) {
      throw bad_argument("allowed_hosts",
                         fmt::format("cannot hold '{}'. Write {}", abbreviate(text, 80), kHostEntryRule));
    }
    if (std::ranges::count(hosts, *entry) == 0) hosts.push_back(*entry);
  }
  return hosts;
}

void add_setup_commands(const std::vector<std::string>& commands, Experiment& experiment) {
  std::ranges::copy_if(commands, std::back_inserter(experiment.setup_commands),
                       [](const auto& command) { return !trim(command).empty(); });
  for (const auto& command : experiment.setup_commands) check_command_size(command, "setup_commands");
  const auto download = std::ranges::find_if(experiment.setup_commands, downloads);
  if (experiment.network_mode == NetworkMode::none && download != experiment.setup_commands.end()) {
    experiment.warnings.push_back(
        fmt::format("Setup command '{}' may need the network, but network_mode is none. If it fails, pass "
                    "network_mode downloads, or name the hosts that it needs in allowed_hosts.",
                    abbreviate(*download, 80)));
  }
}

std::string choose_project_environment(const ExperimentWish& wish, const Experiment& experiment,
                                       const Settings& settings) {
  if (!is_given(wish.environment)) {
    const bool is_bare = experiment.project_path && !experiment.is_bind_mounted() &&
                         (!wish.base_image || experiment.is_on_host()) && !is_given(wish.from_snapshot) &&
                         experiment.setup_commands.empty();
    return is_bare && settings.builds_environments ? kAutoEnvironment : kNoEnvironment;
  }
  const auto wanted = trim(*wish.environment);
  auto word = to_lower(wanted);
  if (word == kNoEnvironment) return word;
  if (is_given(wish.from_snapshot)) {
    throw bad_argument("environment", "cannot change a snapshot, which has its own. Leave it out");
  }
  if (!experiment.project_path) throw bad_argument("environment", "needs a project_path. Give one");
  if (experiment.is_bind_mounted()) {
    throw bad_argument("environment",
                       "cannot be installed in a read-only workspace. Use mount_strategy COPY_TO_SANDBOX");
  }
  if (word == kAutoEnvironment) return word;
  const auto& top = *experiment.project_path;
  const auto path = normalise_path(wanted.starts_with('/') ? wanted : join_path(top, wanted));
  if (path == top || !is_within(path, top)) {
    throw bad_argument("environment",
                       "must be auto, none, or the path of a devcontainer.json or Dockerfile in the project");
  }
  // The dot keeps a file that is named `auto` apart from the word.
  return "." + path.substr(top.size());
}

void fit_to_host(const ExperimentWish& wish, Experiment& experiment, const Settings& settings) {
  if (wish.run_entrypoint) throw needs_engine("An image's entrypoint", settings);
  // The project is at its own path too, which cannot lie inside its copy.
  if (const auto& own = experiment.project_path;
      own && (is_within(*own, experiment.workspace_path) || is_within(experiment.workspace_path, *own)))
    experiment.workspace_path = *own;
  if (settings.host.stands_in_for_engine && !wish.base_image) {
    experiment.warnings.emplace_back(
        "No container engine is installed, so this sandbox runs on this machine's own toolchains, in a copy "
        "of the project.");
  }
}

void place_in_service(Job& job, const JobWish& wish, const Experiment& experiment) {
  const auto& service = experiment.service(std::string(trim(wish.service.value())));
  if (!service.container)
    throw bad_argument("service",
                       "names one that has no container. " + service.failure + " Create a new experiment");
  const auto folder = is_given(wish.workdir) ? *wish.workdir : "";
  job.service = service.name;
  job.workdir = normalise_path(folder.starts_with('/') ? folder : service.workdir + "/" + folder);
  if (job.user.empty()) job.user = service.container->user;
}

}  // namespace

ExperimentPlan plan_experiment(const ExperimentWish& wish, const Settings& settings) {
  Experiment experiment{
      .id = new_id(kExperimentPrefix),
      .project_name = wish.project_path ? to_utf8(base_name(*wish.project_path)) : "scratch",
      .project_path = wish.project_path,
      .objective = wish.objective,
      .base_image = std::string(trim(wish.base_image.value_or(settings.default_base_image))),
      .network_mode =
          choose("network_mode", wish.network_mode,
                 wish.allowed_hosts.empty() ? settings.default_network_mode : NetworkMode::allowlist),
      .mount_strategy = choose("mount_strategy", wish.mount_strategy, settings.default_mount_strategy),
      .workspace_path = settings.workspace_path,
      .idle_limit = settings.idle_limit,
      .created_at = current_time()};
  check_allowed(experiment, settings);
  experiment.allowed_hosts = choose_hosts(wish.allowed_hosts, experiment.network_mode, settings);
  check_hosts(experiment.allowed_hosts, settings);
  experiment.limits = choose_limits(wish, settings, experiment.warnings);
  experiment.has_chosen_timeout = wish.timeout || settings.has_chosen_timeout;
  add_setup_commands(wish.setup_commands, experiment);
  experiment.environment = {.choice = choose_project_environment(wish, experiment, settings),
                            .has_chosen_image = wish.base_image || experiment.is_on_host()};
  experiment.workdir = choose_workdir(wish.workdir, experiment);
  if (is_given(wish.test_command)) {
    check_command_size(*wish.test_command, "test_command");
    experiment.test_command = wish.test_command;
  }
  if (is_given(wish.user)) experiment.wanted_user = choose_user(wish.user, settings);
  check_place(experiment, settings);
  if (experiment.is_on_host()) fit_to_host(wish, experiment, settings);
  const auto top = wish.project_path.value_or("");
  FileChoice files{read_globs("include", wish.include, top), read_globs("exclude", wish.exclude, top)};
  experiment.wants_history = wish.project_path && wish.history.value_or(true);
  experiment.included = files.include;
  experiment.excluded = files.exclude;
  if (experiment.mount_strategy == MountStrategy::read_only_bind && !experiment.project_path) {
    experiment.warnings.emplace_back(
        "READ_ONLY_BIND_MOUNT has no project_path to mount, so the workspace is empty and writable.");
  }
  if (experiment.is_bind_mounted()) {
    experiment.warnings.emplace_back(
        "READ_ONLY_BIND_MOUNT gives a read-only copy, with installed packages but without secrets. To see "
        "later edits on the host, create a new experiment.");
  }
  auto environment = choose_environment(wish.environment_allowlist, settings, experiment.warnings);
  for (const auto& [name, value] : environment) experiment.environment_keys.push_back(name);
  return {std::move(experiment), std::move(environment), std::move(files), wish.run_entrypoint,
          wish.services};
}

void check_allowed(const Experiment& experiment, const Settings& settings) {
  if (experiment.project_path) check_project_root(*experiment.project_path, settings);
  check_place(experiment, settings);
  // The operator chose the image of a sandbox with an identifier.
  const bool predates_list = experiment.sandbox && is_retired_image(experiment.base_image, settings);
  if (!experiment.identifier && !predates_list && !experiment.is_on_host())
    check_image(experiment.base_image, settings);
  for (const auto& service : experiment.services) check_image(service.image, settings);
  if (experiment.identifier && experiment.sandbox &&
      experiment.sandbox->policy_fingerprint != policy_fingerprint(settings)) {
    throw violation("policy_fingerprint", experiment.sandbox->policy_fingerprint,
                    "restart_sandbox, for one with this server's network, runtime, user and privileges");
  }
  if (experiment.sandbox && settings.sandbox_user && experiment.sandbox->user != *settings.sandbox_user) {
    throw violation("user", experiment.sandbox->user.empty() ? "root" : experiment.sandbox->user,
                    "a new experiment, which runs as SANDBOX_MCP_SANDBOX_USER");
  }
  const auto& modes = settings.allowed_network_modes;
  if (std::ranges::find(modes, experiment.network_mode) == modes.end()) {
    std::vector<std::string> names;
    std::ranges::transform(modes, std::back_inserter(names), name_of<NetworkMode>);
    throw violation("network_mode", name_of(experiment.network_mode),
                    "a mode that SANDBOX_MCP_ALLOWED_NETWORK_MODES permits: " + join(names, ", "));
  }
  if (!experiment.identifier) check_hosts(experiment.allowed_hosts, settings);
  if (experiment.mount_strategy == MountStrategy::read_only_bind && settings.allow_writable_bind_mounts) {
    throw violation("mount_strategy", name_of(experiment.mount_strategy),
                    "COPY_TO_SANDBOX: SANDBOX_MCP_ALLOW_WRITABLE_BIND_MOUNTS is on, and a writable mount of "
                    "the host is never made");
  }
}

Experiment plan_network(Experiment experiment, const std::optional<std::string>& mode,
                        const std::vector<std::string>& hosts, const Settings& settings) {
  const auto fixed = [&](const std::string& reason) {
    return Error(ErrorCode::unsupported,
                 fmt::format("The network of {} cannot change so: {}.", experiment.id, reason),
                 {{"experiment_id", experiment.id}});
  };
  if (experiment.identifier) throw fixed("the user sets it, with SANDBOX_MCP_SANDBOX_NETWORK_MODE");
  if (!is_given(mode) && hosts.empty())
    throw bad_argument("network_mode", "is needed: none, downloads or allowlist");
  // Hosts alone must not turn a sandbox that can send nothing into one that can.
  const auto usual =
      experiment.network_mode == NetworkMode::downloads ? NetworkMode::downloads : NetworkMode::allowlist;
  const bool had_interface = experiment.has_network_interface();
  experiment.network_mode = is_given(mode) ? choose("network_mode", mode, usual) : usual;
  if (had_interface || experiment.has_network_interface()) {
    throw fixed(
        "restricted and enabled are fixed at creation. Call snapshot_experiment, and then "
        "create_experiment with from_snapshot and the network_mode that you want");
  }
  experiment.allowed_hosts.clear();
  check_allowed(experiment, settings);
  experiment.allowed_hosts = choose_hosts(hosts, experiment.network_mode, settings);
  check_hosts(experiment.allowed_hosts, settings);
  return experiment;
}

bool is_given(const std::optional<std::string>& text) { return text && !trim(*text).empty(); }

bool is_install_command(const std::string& command) {
  static const RE2 install(
      R"((?m)(^|[;&|(]|\s-m)\s*(\w+=\S*\s+|(sudo|time|env|npx|corepack|then|do)\s+)*(\S*/)?()"
      R"((npm|pnpm|yarn|bun)\s+(install|ci|i|add)|(mvnw?|gradlew?)\s.*(compile|Classes|dependenc\w+)|)"
      R"((pip3?|poetry|pdm|pipenv|gem|bundle|composer|cargo|go|apt|apt-get|apk|dnf|yum|uv(\s+pip)?)\s+(-\S+\s+)*)"
      R"((install|add|update|fetch|get|sync|mod\s+(download|tidy)))\b)");
  return RE2::PartialMatch(command, install);
}

std::string choose_workdir(const std::optional<std::string>& wanted, const Experiment& experiment) {
  return is_given(wanted) ? confine(*wanted, experiment.workspace_path) : experiment.workdir;
}

Job plan_job(const JobWish& wish, JobKind kind, const Experiment& experiment, const Settings& settings) {
  const bool has_command = is_given(wish.command);
  if (has_command == !wish.argv.empty()) {
    throw Error(ErrorCode::invalid_argument,
                has_command ? "Give 'command' or 'argv', not both."
                            : "Give 'command' (shell text) or 'argv' (a program and its arguments).",
                {{"argument", "command"}});
  }
  if (wish.is_interactive && wish.keeps_running)
    throw bad_argument("interactive",
                       "cannot be given with keep_running, whose job has no terminal. Leave one out");
  if ((wish.is_interactive || wish.keeps_running) && !wish.input.value_or("").empty()) {
    throw bad_argument("stdin", wish.is_interactive ? "does not go with interactive. Type with send_job_input"
                                                    : "does not go with keep_running. Redirect from a file");
  }
  if (wish.is_interactive) kind = JobKind::interactive;
  if (wish.keeps_running) kind = JobKind::keep_running;
  Job job{.id = new_id(kJobPrefix),
          .experiment_id = experiment.id,
          .kind = kind,
          .command = has_command ? *wish.command : quote_command(wish.argv),
          .argv = wish.argv,
          .input = wish.input.value_or(""),
          .user = choose_user(wish.user, settings),
          .created_at = current_time()};
  is_given(wish.service) ? place_in_service(job, wish, experiment)
                         : void(job.workdir = choose_workdir(wish.workdir, experiment));
  job.launch = launch_of(job, experiment);
  check_command_size(job.command, "command");
  if (job.input.size() > kMaxInputBytes) {
    throw bad_argument("stdin",
                       "is longer than 512 KB. Save it with write_sandbox_file, and redirect from that file");
  }
  const auto timeout = wish.timeout.value_or(0);
  if (job.is_lasting()) {
    if (timeout != 0) job.warnings.emplace_back("The timeout was not used, since this job keeps running.");
    return job;
  }
  // These take as long as they take, and the caller gets a handle meanwhile.
  const bool is_open_ended =
      kind == JobKind::test || kind == JobKind::environment || kind == JobKind::interactive;
  const auto usual =
      is_open_ended && !experiment.has_chosen_timeout ? settings.max_limits : experiment.limits;
  job.timeout_seconds =
      choose_timeout(timeout == 0 ? usual.timeout_seconds : timeout, settings, job.warnings);
  return job;
}

JobInput plan_input(JobInput input) {
  static const RE2 known(R"((?i)\s*(?:(?:SIG)?(INT|TERM|KILL|HUP|QUIT|USR1|USR2|TSTP|CONT))?\s*)");
  input.at = current_time();
  if (!RE2::FullMatch(std::string(input.signal), known, &input.signal))
    throw bad_argument("signal", "must be INT, TERM, KILL, HUP, QUIT, USR1, USR2, TSTP or CONT");
  std::ranges::transform(input.signal, input.signal.begin(),
                         [](unsigned char it) { return std::toupper(it); });
  return input;
}

Job plan_entrypoint(const Entrypoint& entrypoint, const Experiment& experiment) {
  if (entrypoint.argv.empty()) {
    throw Error(ErrorCode::invalid_image,
                fmt::format("Image '{}' has no entrypoint or command to run. Leave run_entrypoint out, and "
                            "start the service with execute_experiment.",
                            experiment.base_image),
                {{"image", experiment.base_image}, {"reason", "no entrypoint"}});
  }
  return {.id = new_id(kJobPrefix),
          .experiment_id = experiment.id,
          .kind = JobKind::entrypoint,
          .command = quote_command(entrypoint.argv),
          .argv = entrypoint.argv,
          .workdir = entrypoint.workdir.empty() ? "/" : entrypoint.workdir,
          .launch = {.project_variables = experiment.environment.variables},
          .created_at = current_time()};
}

}  // namespace sandbox

#include "app/configuration.hpp"

#include <filesystem>

#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include "app/variables.hpp"
#include "core/paths.hpp"
#include "core/policy/images.hpp"

namespace sandbox::app {
namespace {

/// Projects are compared with these once their links are resolved, so these must be resolved too.
std::string resolved(const std::string& path, const std::string& home) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(expand_home(path, home), error);
  const auto real = std::filesystem::weakly_canonical(absolute, error);
  return normalise_path((error ? absolute : real).string());
}

/// A restriction on the folder named `$HOME` would restrict nothing.
std::string read_path(Variables& variables, const std::string& name, const std::string& path,
                      const std::string& home) {
  if (RE2::PartialMatch(path, R"((^|/)(\$[{A-Za-z_]|%\w+%))")) {
    throw variables.invalid(
        name, "free of variables, which are not expanded: write the path out, or start it with ~/");
  }
  return resolved(path, home);
}

void read_engine(Variables& variables, Settings& settings) {
  std::string backend = "docker";
  variables.read("BACKEND", backend);
  if (to_lower(backend) != "docker") {
    throw variables.invalid("BACKEND", "docker, the only one in this version");
  }
  variables.read("DOCKER_HOST", settings.docker_host);
  variables.read("DOCKER_TIMEOUT_SECONDS", settings.docker_timeout_seconds, 5, 600);
  variables.read("IMAGE_PULL_TIMEOUT_SECONDS", settings.image_pull_timeout_seconds, 30);
  variables.read("RUNTIME", settings.runtime);
  variables.read("INSTANCE_ID", settings.instance_id);
  auto pool_text = settings.network_pool.text();
  variables.read("NETWORK_POOL", pool_text);
  const auto pool = parse_address_range(pool_text);
  if (!pool || pool->prefix_length > 29) {
    throw variables.invalid("NETWORK_POOL", "an IPv4 range of at least 8 addresses, such as 10.200.0.0/20");
  }
  settings.network_pool = *pool;
}

void read_limits(Variables& variables, Settings& settings) {
  for (const auto& [prefix, limits] :
       {std::pair{std::string("DEFAULT_"), &settings.default_limits}, {"MAX_", &settings.max_limits}}) {
    variables.read(prefix + "CPU_LIMIT", limits->cpu);
    variables.read_size(prefix + "MEMORY_LIMIT", limits->memory_bytes, 6 * kMiB);
    variables.read(prefix + "TIMEOUT_SECONDS", limits->timeout_seconds);
    // The guest, its relay, a supervisor, a shell and the engine's own helper need this many between them.
    variables.read(prefix + "PIDS_LIMIT", limits->pids, 16);
  }
  variables.read("MAX_CONCURRENT_EXPERIMENTS", settings.max_concurrent_experiments);
  variables.read("MAX_CONCURRENT_JOBS_PER_EXPERIMENT", settings.max_concurrent_jobs);
  variables.read("MAX_WAIT_SECONDS", settings.max_wait_seconds, 0);
  variables.read_duration("IDLE_MINUTES", settings.idle_limit, std::chrono::minutes(1));
  variables.read_duration("EXPIRE_DAYS", settings.expire_after, std::chrono::days(1));
  variables.read_size("MAX_OUTPUT_BYTES", settings.max_output_bytes);
  variables.read_size("INLINE_OUTPUT_BYTES", settings.inline_output_bytes, 100);
  variables.read_size("MAX_PROJECT_BYTES", settings.max_project_bytes);
  variables.read("MAX_PROJECT_FILES", settings.max_project_files);
  variables.read_size("MAX_ARTIFACT_BYTES", settings.max_artifact_bytes);
  variables.read("MAX_ARTIFACTS_PER_EXPERIMENT", settings.max_artifacts);
  variables.read_size("MAX_DIFF_FILE_BYTES", settings.max_diff_file_bytes);
  variables.read("TMPFS_SIZE_MB", settings.tmpfs_size_mb);
}

void read_policy(Variables& variables, Settings& settings) {
  variables.read("ALLOW_ANY_IMAGE", settings.allow_any_image);
  variables.read("STRICT_ENV_DENYLIST", settings.strict_env_denylist);
  variables.read("ALLOW_WRITABLE_BIND_MOUNTS", settings.allow_writable_bind_mounts);
  variables.read("ALLOWED_NETWORK_MODES", settings.allowed_network_modes);
  variables.read("ALLOWED_IMAGE_PREFIXES", settings.allowed_image_prefixes);
  for (const auto& [name, roots] : {std::pair{"ALLOWED_PROJECT_ROOTS", &settings.allowed_project_roots},
                                    {"DENIED_PROJECT_ROOTS", &settings.denied_project_roots}}) {
    variables.read(name, *roots);
    for (auto& root : *roots) root = read_path(variables, name, root, settings.home);
  }
  settings.snapshot_excludes = variables.list("SNAPSHOT_EXCLUDES");
  if (!settings.snapshot_excludes) return;
  // `data/` and `./data` are how people write a folder, and as globs would match nothing.
  for (auto& glob : *settings.snapshot_excludes) glob = normalise_path(glob).substr(1);
}

void read_sandbox(Variables& variables, Settings& settings) {
  variables.read("DEFAULT_BASE_IMAGE", settings.default_base_image);
  try {
    parse_image(settings.default_base_image);
  } catch (const Error&) {
    throw variables.invalid("DEFAULT_BASE_IMAGE", "an image such as debian:bookworm-slim");
  }
  variables.read("DEFAULT_NETWORK_MODE", settings.default_network_mode);
  variables.read("DEFAULT_MOUNT_STRATEGY", settings.default_mount_strategy);
  variables.read("SANDBOX_USER", settings.sandbox_user);

  variables.read("SANDBOX_CAPABILITIES", settings.capabilities);
  for (auto& capability : settings.capabilities) {
    if (!RE2::FullMatch(to_upper(capability), "(?:CAP_)?([A-Z_]+)", &capability) || capability == "ALL") {
      throw variables.invalid("SANDBOX_CAPABILITIES", "a list of single capabilities, such as CHOWN,KILL");
    }
  }

  variables.read("WORKSPACE_PATH", settings.workspace_path);
  const bool is_absolute = settings.workspace_path.starts_with('/');
  settings.workspace_path = normalise_path(settings.workspace_path);
  if (!is_absolute ||
      RE2::FullMatch(settings.workspace_path, R"(/|/(proc|sys|dev|\.sandbox-mcp[^/]*)(/.*)?)")) {
    throw variables.invalid("WORKSPACE_PATH", "an absolute folder of its own, such as /workspace");
  }
}

}  // namespace

Environment process_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos) {
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

std::string find_home(const Environment& environment) {
  const auto named = environment.find("HOME");
  if (named != environment.end() && named->second.starts_with('/')) return named->second;
  const auto* account = ::getpwuid(::geteuid());
  return account != nullptr ? account->pw_dir : "/";
}

Configuration read_configuration(Environment environment) {
  Configuration configuration;
  auto& settings = configuration.settings;
  settings.home = resolved(find_home(environment), "/");
  settings.environment = std::move(environment);

  Variables variables(settings.environment);
  variables.read("STATE_DIR", settings.state_dir);
  settings.state_dir = read_path(variables, "STATE_DIR", settings.state_dir, settings.home);
  read_engine(variables, settings);
  read_limits(variables, settings);
  read_policy(variables, settings);
  read_sandbox(variables, settings);
  settings.runs = {.image = settings.default_base_image,
                   .network_mode = settings.default_network_mode,
                   .privileges = {settings.capabilities},
                   .limits = settings.default_limits,
                   .artifacts_dir = settings.state_dir + "/runs"};

  bool log_json = true;
  variables.read("LOG_LEVEL", configuration.log_level);
  variables.read("LOG_JSON", log_json);
  configuration.log_format = log_json ? log::Format::json : log::Format::console;
  configuration.unknown_variables = variables.unread();
  configuration.known_variables = variables.known();
  return configuration;
}

}  // namespace sandbox::app

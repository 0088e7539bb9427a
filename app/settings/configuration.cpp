#include "app/settings/configuration.hpp"

#include <system_error>

#include <fcntl.h>
#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include "app/backends.hpp"
#include "app/settings/host_variables.hpp"
#include "app/settings/run_variables.hpp"
#include "core/base/paths.hpp"
#include "core/policy/hosts.hpp"
#include "core/policy/images.hpp"
#include "guest/shared/capability_names.hpp"
#include "guest/shared/descriptor.hpp"
#include "project/environment/toolchains/toolchains.hpp"

#ifdef __APPLE__
extern char** environ;
#endif

namespace sandbox::app {
namespace {

void read_engine(Variables& variables, Settings& settings) {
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

void read_sizes(Variables& variables, Settings& settings) {
  variables.read_limits("DEFAULT_", settings.default_limits);
  settings.has_chosen_timeout = variables.text("DEFAULT_TIMEOUT_SECONDS").has_value();
  variables.read_limits("MAX_", settings.max_limits);
  variables.read("MAX_CONCURRENT_EXPERIMENTS", settings.max_concurrent_experiments);
  variables.read("MAX_CONCURRENT_JOBS_PER_EXPERIMENT", settings.max_concurrent_jobs);
  variables.read("MAX_WAIT_SECONDS", settings.max_wait_seconds, 0);
  variables.read("WARM_SANDBOXES", settings.warm_sandboxes, 0, 32);
  variables.read_duration("IDLE_MINUTES", settings.idle_limit, std::chrono::minutes(1));
  variables.read_duration("EXPIRE_DAYS", settings.expire_after, std::chrono::days(1));
  variables.read_size("MAX_OUTPUT_BYTES", settings.max_output_bytes);
  variables.read_size("INLINE_OUTPUT_BYTES", settings.inline_output_bytes, 100);
  variables.read_size("MAX_PROJECT_BYTES", settings.max_project_bytes);
  variables.read_size("MAX_HISTORY_BYTES", settings.max_history_bytes);
  variables.read("MAX_PROJECT_FILES", settings.max_project_files);
  variables.read_size("MAX_ARTIFACT_BYTES", settings.max_artifact_bytes);
  variables.read("MAX_ARTIFACTS_PER_EXPERIMENT", settings.max_artifacts);
  variables.read_size("DOWNLOAD_CACHE_SIZE", settings.max_download_cache_bytes, 0);
  variables.read_size("MAX_DIFF_FILE_BYTES", settings.max_diff_file_bytes);
  settings.tmp_is_in_memory = variables.text("TMPFS_SIZE_MB").has_value();
  variables.read("TMPFS_SIZE_MB", settings.tmpfs_size_mb);
  variables.read_size("MAX_DISK_BYTES", settings.max_disk_bytes, 0);
  variables.read("MAX_SNAPSHOTS", settings.max_snapshots);
}

void read_policy(Variables& variables, Settings& settings) {
  variables.read("APPLY_MODE", settings.apply_mode);
  variables.read("COPY_FIXTURES", settings.copies_fixtures);
  variables.read("COPY_CERTIFICATES", settings.copies_certificates);
  variables.read("ALLOW_ANY_IMAGE", settings.allow_any_image);
  variables.read("STRICT_ENV_DENYLIST", settings.strict_env_denylist);
  variables.read("ALLOW_WRITABLE_BIND_MOUNTS", settings.allow_writable_bind_mounts);
  variables.read("ALLOWED_NETWORK_MODES", settings.allowed_network_modes);
  variables.read("ALLOWED_HOSTS", settings.allowed_hosts);
  for (auto& host : settings.allowed_hosts) {
    const auto entry = read_host_entry(host);
    if (!entry)
      throw variables.invalid("ALLOWED_HOSTS", std::string("a list of hosts, each ") + kHostEntryRule);
    host = *entry;
  }
  variables.read("ALLOWED_IMAGE_PREFIXES", settings.allowed_image_prefixes);
  for (const auto& [name, roots] : {std::pair{"ALLOWED_PROJECT_ROOTS", &settings.allowed_project_roots},
                                    {"DENIED_PROJECT_ROOTS", &settings.denied_project_roots}}) {
    variables.read(name, *roots);
    for (auto& root : *roots) root = variables.resolve(name, root, settings.home);
  }
  settings.snapshot_excludes = variables.list("SNAPSHOT_EXCLUDES");
  if (!settings.snapshot_excludes) return;
  // `data/` and `./data` are how people write a folder, and as globs would match nothing.
  for (auto& glob : *settings.snapshot_excludes) glob = normalise_path(glob).substr(1);
}

void read_environments(Variables& variables, Settings& settings) {
  std::string usual = kAutoEnvironment;
  variables.read_choice("DEFAULT_ENVIRONMENT", usual, {kAutoEnvironment, kNoEnvironment});
  settings.builds_environments = usual == kAutoEnvironment;
  variables.read_size("MAX_ENVIRONMENT_CACHE_BYTES", settings.max_environment_bytes, 0);

  const auto text = variables.text("TOOLCHAIN_IMAGES");
  if (!text) return;
  const auto names = environment::toolchain_names();
  const auto invalid =
      variables.invalid("TOOLCHAIN_IMAGES",
                        R"(a JSON object such as {"node": "example.com/node:{version}"}, with keys among )" +
                            join(names, ", "));
  const auto images = nlohmann::json::parse(*text, nullptr, false);
  if (!images.is_object()) throw Error(invalid);
  for (const auto& [key, image] : images.items()) {
    const auto name = to_lower(key);
    if (!image.is_string() || std::ranges::count(names, name) == 0) throw Error(invalid);
    auto example = settings.toolchain_images[name] = image;
    RE2::GlobalReplace(&example, R"(\{version\})", "1");
    try {
      parse_image(example);
    } catch (const Error&) {
      throw Error(invalid);
    }
  }
}

void read_sandbox(Variables& variables, Settings& settings) {
  variables.read_image("DEFAULT_BASE_IMAGE", settings.default_base_image);
  variables.read("DEFAULT_NETWORK_MODE", settings.default_network_mode);
  variables.read("DEFAULT_MOUNT_STRATEGY", settings.default_mount_strategy);
  variables.read("SANDBOX_USER", settings.sandbox_user);

  variables.read("SANDBOX_CAPABILITIES", settings.capabilities);
  for (auto& capability : settings.capabilities) {
    if (!RE2::FullMatch(to_upper(capability), "(?:CAP_)?([A-Z_]+)", &capability) ||
        !guest::capability_number(capability)) {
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

std::string read_token_file(Variables& variables, const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // Its value is not quoted, in case it is the token itself.
  const auto unusable = [&](const std::string& reason) {
    return Error(ErrorCode::invalid_argument, "The file that " + variables.spelling("AUTH_TOKEN_FILE") +
                                                  " names cannot be used: " + reason +
                                                  ". Name one that holds the token alone.");
  };
  std::string text;
  const auto take = [&](std::string_view bytes) {
    if (std::ssize(text.append(bytes)) > 64 * kKiB) throw unusable("it is too large");
  };
  if (!file || !read_all(file.get(), take)) throw unusable(std::generic_category().message(errno));
  if (trim(text).empty()) throw unusable("it is empty");
  return std::string(trim(text));
}

/// No error here may quote a value.
std::optional<std::string> read_token(Variables& variables, Settings& settings) {
  auto token = variables.text("AUTH_TOKEN");
  const auto file = variables.text("AUTH_TOKEN_FILE");
  if (token && file) {
    throw Error(ErrorCode::invalid_argument,
                "SANDBOX_MCP_AUTH_TOKEN and SANDBOX_MCP_AUTH_TOKEN_FILE are both set. Keep one.");
  }
  if (file) {
    token = read_token_file(variables, expand_home(*file, settings.home));
    // It may lie inside a project.
    settings.denied_project_roots.push_back(resolved(*file, settings.home));
  }
  if (token && (token->size() > 4 * kKiB || !RE2::FullMatch(*token, "[!-~]+"))) {
    throw Error(
        ErrorCode::invalid_argument,
        "The token in " + variables.spelling(file ? "AUTH_TOKEN_FILE" : "AUTH_TOKEN") +
            " must be one word of printable ASCII, up to 4096 bytes. `openssl rand -hex 32` makes one.");
  }
  return token;
}

/// These may lie inside a project.
void protect_credentials(const Environment& environment, Settings& settings) {
  for (const char* name : {"KUBECONFIG", "DOCKER_CERT_PATH"}) {
    if (!environment.contains(name)) continue;
    for (const auto path : split(environment.at(name), ':')) {
      if (!path.empty()) settings.denied_project_roots.push_back(resolved(std::string(path), settings.home));
    }
  }
}

void read_endpoint(Variables& variables, Variables& shared, Configuration& configuration) {
  auto& http = configuration.http;
  variables.read("TRANSPORT", configuration.transport);
  variables.read("TOOLS", configuration.settings.tools);
  variables.read("HOST", http.host);
  variables.read("ALLOW_UNAUTHENTICATED", http.allow_unauthenticated);
  variables.read("ALLOWED_HOST_HEADERS", http.allowed_host_headers);
  variables.read("MAX_CONNECTIONS", http.max_connections, 1, 100'000);
  variables.read("HTTP_READ_TIMEOUT_SECONDS", http.read_timeout_seconds, 1, 3600);
  http.auth_token = read_token(variables, configuration.settings);

  shared.read("PORT", http.port, 0, 65535);
  shared.read("CORS_ALLOW_ORIGINS", http.allowed_origins);
  shared.read("DEBUG_UI_ENABLED", http.has_debug_page);
  shared.read("LOG_HTTP_REQUESTS", http.logs_http_requests);
  shared.read("LOG_MCP_REQUESTS", http.logs_mcp_requests);
  // Every tool call is logged anyway.
  bool logs_tool_calls = true;
  shared.read("LOG_TOOLCALLS", logs_tool_calls);
  if (const auto text = shared.text("MCP_PATH")) {
    const auto path = parse_mcp_path(*text);
    if (!path) throw shared.invalid("MCP_PATH", kMcpPathRule);
    configuration.settings.mcp_path = *path;
  }
}

void apply_flags(const Options& flags, Configuration& configuration) {
  auto& http = configuration.http;
  auto& settings = configuration.settings;
  configuration.log_level = flags.log_level.value_or(configuration.log_level);
  configuration.log_format = flags.log_format.value_or(configuration.log_format);
  configuration.transport = flags.transport.value_or(configuration.transport);
  http.host = flags.host.value_or(http.host);
  http.port = flags.port.value_or(http.port);
  http.allow_unauthenticated |= flags.allow_unauthenticated;
  settings.mcp_path = flags.path.value_or(settings.mcp_path);
  settings.tools = flags.tools.value_or(settings.tools);
}

/// mcp-sandboxd has no caps and no deadline for a call, and passes on any variable.
void take_profile_defaults(Configuration& configuration) {
  constexpr std::int64_t kNoCap = 1'000'000'000;
  auto& settings = configuration.settings;
  configuration.transport = Transport::http;
  configuration.http.port = 8080;
  settings.tools = ToolSet::runs;
  settings.max_concurrent_experiments = kNoCap;
  settings.max_concurrent_jobs = kNoCap;
  settings.max_limits.timeout_seconds = 86'400;
  settings.max_wait_seconds = 0;
  settings.max_disk_bytes = 0;
  settings.strict_env_denylist = false;
}

/// Under the profile the state goes with the artifacts, the one folder that a deployment already keeps.
void read_folders(Variables& variables, Variables& shared, Settings& settings) {
  const auto read = [&](Variables& reader, const std::string& name, const std::string& usual) {
    const auto named = reader.text(name);
    return named ? reader.resolve(name, *named, settings.home) : resolved(usual, settings.home);
  };
  auto& artifacts = settings.runs.artifacts_dir;
  if (settings.profile == Profile::sandboxd) {
    artifacts = read(shared, "ARTIFACTS_DIR", "./data/artifacts");
    settings.state_dir = read(variables, "STATE_DIR", artifacts + "/.state");
  } else {
    settings.state_dir = read(variables, "STATE_DIR", settings.state_dir);
    artifacts = read(shared, "ARTIFACTS_DIR", settings.state_dir + "/runs");
  }
  if (artifacts == settings.state_dir) {
    throw shared.invalid("ARTIFACTS_DIR", "a folder of its own, and not the state directory");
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

Configuration read_configuration(const Environment& environment, const Options& flags) {
  Configuration configuration;
  auto& settings = configuration.settings;
  settings.home = resolved(find_home(environment), "/");

  Variables variables(environment, configuration.notes);
  if (flags.is_named_sandboxd) settings.profile = Profile::sandboxd;
  variables.read("PROFILE", settings.profile);
  settings.profile = flags.profile.value_or(settings.profile);
  const bool is_sandboxd = settings.profile == Profile::sandboxd;
  if (is_sandboxd) take_profile_defaults(configuration);
  // For the variables that mcp-sandboxd has too.
  Variables shared(environment, configuration.notes, is_sandboxd);

  read_folders(variables, shared, settings);
  read_engine(variables, settings);
  read_sizes(variables, settings);
  read_policy(variables, settings);
  read_sandbox(variables, settings);
  read_environments(variables, settings);
  read_runs(variables, shared, settings);
  read_backend(variables, shared, settings);
  protect_credentials(environment, settings);
  read_endpoint(variables, shared, configuration);

  bool log_json = true;
  variables.read("LOG_LEVEL", configuration.log_level);
  variables.read("LOG_JSON", log_json);
  configuration.log_format = log_json ? log::Format::json : log::Format::console;
  apply_flags(flags, configuration);
  const bool names_address = flags.host || flags.port || flags.path || flags.allow_unauthenticated;
  if (names_address && configuration.transport == Transport::stdio && !flags.check) {
    variables.warn("flag_has_no_effect", {{"hint", "The flags of HTTP need --transport http"}});
  }
  if (is_sandboxd && environment.contains("AUTH_TOKEN") && !configuration.http.auth_token) {
    variables.warn("variable_lacks_prefix",
                   {{"name", "AUTH_TOKEN"}, {"hint", "It has no effect. Write SANDBOX_MCP_AUTH_TOKEN"}});
  }

  // A request may pass any of these to a sandbox, so the token stays out, under whatever name.
  settings.environment = environment;
  std::erase_if(settings.environment,
                [&](const auto& variable) { return trim(variable.second) == configuration.http.auth_token; });
  const bool is_on_loopback = RE2::FullMatch(configuration.http.host, R"(localhost|127\.[\d.]+|\[?::1\]?)");
  read_host_backend(variables, configuration.transport == Transport::http && !is_on_loopback, settings);
  configuration.unknown_variables = variables.unread();
  return configuration;
}

}  // namespace sandbox::app

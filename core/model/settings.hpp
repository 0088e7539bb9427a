#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/address_range.hpp"
#include "core/base/byte_size.hpp"
#include "core/base/environment.hpp"
#include "core/model/experiment.hpp"

namespace sandbox {

/// With `sandboxd`, the program stands in for mcp-sandboxd.
enum class Profile { standard, sandboxd };
constexpr auto names_of(Profile /*tag*/) { return std::array{"standard", "sandboxd"}; }

enum class ToolSet { experiments, runs, all };
constexpr auto names_of(ToolSet /*tag*/) { return std::array{"experiments", "runs", "all"}; }

enum class ApplyMode { ask, off };
constexpr auto names_of(ApplyMode /*tag*/) { return std::array{"ask", "off"}; }

/// How a backend differs from a container engine, which the defaults describe. Other code asks this, and
/// never which backend is in use.
struct BackendTraits {
  /// Otherwise a sandbox that is started again keeps only its workspace.
  bool restart_keeps_all_files = true;
  bool has_named_networks = true;
  /// Whether it may run sandboxes under something like gVisor, though the settings name no runtime.
  bool may_choose_runtime = false;
  /// For `doctor`, if there is no such limit to try: why, and what to do.
  std::optional<std::string_view> why_no_process_limit;
  /// For `doctor`, if an offline sandbox keeps its interface: what making one has proved instead.
  std::optional<std::string_view> proof_of_no_network;
};

struct ClusterSettings {
  /// Where these two are unset, the credentials decide.
  std::optional<std::string> context;
  std::optional<std::string> name_space;
  std::string container_name = "sandbox";
  /// Of the labels that mcp-sandboxd has too.
  std::string label_prefix = "mcp-sandboxd.jeliasson.dev";
  /// The share of its limits that a pod requests.
  std::int64_t request_percent = 25;
};

/// For sandboxes with no daemon.
struct HostSettings {
  /// Why this server makes none, and what would change that. Empty if it does.
  std::string why_not_offered;
  /// It makes no others, because the operator said so or because no engine was found.
  bool is_only_choice = false;
  bool stands_in_for_engine = false;
  std::vector<std::string> read_paths;
};

/// What root may do in a sandbox. Capabilities are in upper case, without `CAP_`.
struct Privileges {
  std::vector<std::string> added;
  std::vector<std::string> dropped{"ALL"};
  bool no_new_privileges = true;
};

/// For `run_sandbox`, and the sandboxes that it names.
struct RunSettings {
  std::string image;
  /// Whether a missing image is built before it is pulled, and from which file if not the built-in one.
  bool builds_image = false;
  std::optional<std::string> dockerfile;
  NetworkMode network_mode = NetworkMode::none;
  /// The engine's network that `enabled` joins.
  std::string network_name = "bridge";
  Privileges privileges;
  /// Its timeout is a command's default.
  Limits limits;

  std::int64_t max_stdout_bytes = kMiB;
  std::int64_t max_stderr_bytes = kMiB;
  bool awaits_completion = false;
  std::chrono::milliseconds await_timeout = std::chrono::seconds(30);
  std::chrono::seconds default_ttl = std::chrono::hours(1);
  std::chrono::seconds max_ttl = std::chrono::days(7);
  std::chrono::milliseconds reaper_interval = std::chrono::seconds(5);
  std::int64_t max_runs = 10'000;
  /// Whether a container's labels make it an identifier's sandbox, though no record does.
  bool goes_by_labels = false;
  /// How long clients wait for a call that does not await its run, where that is known.
  std::optional<std::chrono::seconds> client_patience;

  std::string artifacts_dir;
  /// Zero for no limit.
  std::int64_t max_artifact_total_bytes = 256 * kMiB;
  std::int64_t max_artifact_files = 5000;
  std::int64_t max_artifact_file_bytes = 64 * kMiB;

  /// Regular expressions that a command's text must not match.
  std::vector<std::string> denylist;
  /// By tool name.
  std::map<std::string, std::string> description_overrides;
  std::map<std::string, std::string> description_additions;
};

/// What the operator decided. `docs/settings.md` explains each.
struct Settings {
  std::string home;
  /// The server's own variables, which a request may ask to pass on.
  Environment environment;

  /// Which dialect `protocol/` speaks. All else that a profile decides is a setting of its own.
  Profile profile = Profile::standard;
  /// If not, the engine is looked for only at the sockets that mcp-sandboxd tries.
  bool reads_docker_contexts = true;
  ToolSet tools = ToolSet::all;
  /// The MCP endpoint's route, under which runs have theirs.
  std::string mcp_path = "/mcp";
  /// The port on which this server listens, if it does.
  std::optional<std::uint16_t> own_port;
  RunSettings runs;

  std::string backend_name = "docker";
  BackendTraits backend;
  ClusterSettings cluster;
  HostSettings host;
  std::optional<std::string> docker_host;
  std::int64_t docker_timeout_seconds = 60;
  std::int64_t image_pull_timeout_seconds = 600;
  std::optional<std::string> runtime;
  AddressRange network_pool{.first = 0x0AFD'F000, .prefix_length = 20};
  std::string state_dir = "~/.sandbox-mcp";
  std::optional<std::string> instance_id;

  std::string default_base_image = "debian:bookworm-slim";
  NetworkMode default_network_mode = NetworkMode::none;
  MountStrategy default_mount_strategy = MountStrategy::copy;
  Limits default_limits{.cpu = 2, .memory_bytes = 2 * kGiB, .timeout_seconds = 120, .pids = 512};
  Limits max_limits{.cpu = 4, .memory_bytes = 8 * kGiB, .timeout_seconds = 1800, .pids = 2048};

  /// Whether the operator set the default timeout, which then holds for test runs too.
  bool has_chosen_timeout = false;
  std::int64_t max_concurrent_experiments = 10;
  std::int64_t max_concurrent_jobs = 4;
  std::int64_t warm_sandboxes = 3;
  std::int64_t max_wait_seconds = 50;
  /// Zero for never.
  std::chrono::milliseconds idle_limit = std::chrono::minutes(120);
  std::chrono::milliseconds expire_after = std::chrono::days(7);
  std::int64_t max_output_bytes = 1'000'000;
  std::int64_t inline_output_bytes = 8 * kKiB;
  std::int64_t max_project_bytes = 2 * kGiB;
  std::int64_t max_project_files = 200'000;
  std::int64_t max_history_bytes = 100 * kMiB;
  std::int64_t max_artifact_bytes = 64 * kMiB;
  std::int64_t max_artifacts = 200;
  std::int64_t max_diff_file_bytes = 512 * kKiB;
  /// Only where the operator has given it a size.
  bool tmp_is_in_memory = false;
  std::int64_t tmpfs_size_mb = 512;
  /// Zero for no limit.
  std::int64_t max_disk_bytes = 10 * kGiB;
  std::int64_t max_snapshots = 20;

  /// Whether a creation that names only its project gets that project's environment.
  bool builds_environments = true;
  /// By toolchain. `{version}` is filled in.
  std::map<std::string, std::string> toolchain_images;
  std::int64_t max_environment_bytes = 20 * kGiB;
  std::int64_t max_download_cache_bytes = 5 * kGiB;

  ApplyMode apply_mode = ApplyMode::ask;
  /// Two exceptions to the secret names: committed, unchanged files in test-data folders, and PEM files that
  /// hold only certificates.
  bool copies_fixtures = true;
  bool copies_certificates = true;
  bool allow_any_image = false;
  bool strict_env_denylist = true;
  bool allow_writable_bind_mounts = false;
  std::vector<NetworkMode> allowed_network_modes{NetworkMode::none, NetworkMode::restricted,
                                                 NetworkMode::enabled, NetworkMode::allowlist,
                                                 NetworkMode::downloads};
  /// When empty, a request may name any public host.
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_image_prefixes{"alpine",
                                                  "busybox",
                                                  "debian",
                                                  "ubuntu",
                                                  "node",
                                                  "python",
                                                  "golang",
                                                  "rust",
                                                  "eclipse-temurin",
                                                  "maven",
                                                  "gradle",
                                                  "ruby",
                                                  "php",
                                                  "postgres",
                                                  "mysql",
                                                  "mariadb",
                                                  "redis",
                                                  "valkey/valkey",
                                                  "memcached",
                                                  "rabbitmq",
                                                  "postgis/postgis",
                                                  "pgvector/pgvector",
                                                  "mongo",
                                                  "gcc",
                                                  "oven/bun",
                                                  "astral/uv",
                                                  "ghcr.io/astral-sh/uv",
                                                  "mcr.microsoft.com/devcontainers",
                                                  "mcr.microsoft.com/playwright",
                                                  "mcr.microsoft.com/dotnet"};
  std::vector<std::string> allowed_project_roots;
  std::vector<std::string> denied_project_roots{"/etc",
                                                "/var/run",
                                                "/private/etc",
                                                "/private/var/run",
                                                "/System",
                                                "/Library/Keychains",
                                                "/proc",
                                                "/sys",
                                                "/dev",
                                                "~/.ssh",
                                                "~/.aws",
                                                "~/.gnupg",
                                                "~/.kube",
                                                "~/.docker",
                                                "~/.config/gcloud",
                                                "~/Library/Keychains"};
  /// When set, replaces the default excludes, and holds for tracked files too.
  std::optional<std::vector<std::string>> snapshot_excludes;
  std::vector<std::string> capabilities{"CHOWN",  "DAC_OVERRIDE", "FOWNER", "FSETID",
                                        "SETUID", "SETGID",       "KILL"};
  std::optional<std::string> sandbox_user;
  std::string workspace_path = "/workspace";
};

}  // namespace sandbox

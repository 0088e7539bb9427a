#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/address_range.hpp"
#include "core/byte_size.hpp"
#include "core/experiment.hpp"

namespace sandbox {

using Environment = std::map<std::string, std::string>;

/// What the operator decided. `docs/settings.md` explains each.
struct Settings {
  std::string home;
  /// The server's own variables, which a request may ask to pass on.
  Environment environment;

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

  std::int64_t max_concurrent_experiments = 10;
  std::int64_t max_concurrent_jobs = 4;
  std::int64_t max_wait_seconds = 50;
  /// Zero for never.
  std::chrono::milliseconds idle_limit = std::chrono::minutes(120);
  std::chrono::milliseconds expire_after = std::chrono::days(7);
  std::int64_t max_output_bytes = 1'000'000;
  std::int64_t inline_output_bytes = 8 * kKiB;
  std::int64_t max_project_bytes = 2 * kGiB;
  std::int64_t max_project_files = 200'000;
  std::int64_t max_artifact_bytes = 64 * kMiB;
  std::int64_t max_artifacts = 200;
  std::int64_t max_diff_file_bytes = 512 * kKiB;
  std::int64_t tmpfs_size_mb = 512;

  bool allow_any_image = false;
  bool strict_env_denylist = true;
  bool allow_writable_bind_mounts = false;
  std::vector<NetworkMode> allowed_network_modes{NetworkMode::none, NetworkMode::restricted,
                                                 NetworkMode::enabled};
  std::vector<std::string> allowed_image_prefixes{"alpine",
                                                  "busybox",
                                                  "debian",
                                                  "ubuntu",
                                                  "node",
                                                  "python",
                                                  "golang",
                                                  "rust",
                                                  "openjdk",
                                                  "eclipse-temurin",
                                                  "ruby",
                                                  "php",
                                                  "postgres",
                                                  "mysql",
                                                  "mariadb",
                                                  "redis",
                                                  "mongo",
                                                  "gcc",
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

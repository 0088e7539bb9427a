#pragma once

#include <map>

#include "core/model/experiment.hpp"
#include "core/model/job.hpp"

namespace sandbox {

/// One of an experiment's containers, and what a back end must know to make it or to start it again. The
/// fields mean what they do in `Experiment`.
struct SandboxRef {
  std::string experiment_id;
  /// Tells an experiment's containers apart. It is empty for the one that has the workspace.
  std::string role;
  /// What the engine made. Nothing before that.
  std::optional<Sandbox> sandbox;

  std::string project_name;
  std::optional<std::string> project_path;
  std::vector<std::string> excluded;
  std::string base_image;
  std::optional<std::string> snapshot_id;
  NetworkMode network_mode = NetworkMode::none;
  std::vector<std::string> allowed_hosts;
  Limits limits;
  std::chrono::milliseconds idle_limit{};
  std::string workspace_path;
  std::optional<std::string> wanted_user;
  bool is_read_only = false;
  /// Whether work that no server has saved is to outlive the container.
  bool keeps_work = false;
  /// By their roles, for a back end that must make all of the containers at once.
  std::map<std::string, std::string> service_images;

  std::optional<std::string> identifier;
  Timestamp created_at;
  std::optional<Timestamp> expires_at;
  /// For a service: the sandbox's container, whose network it shares, and with which it stops.
  std::string beside;

  bool is_service() const { return !beside.empty(); }
  bool has_network_interface() const { return gives_interface(network_mode, base_image); }
};

inline constexpr std::string_view kServiceRolePrefix = "service-";
inline std::string role_of(const SideService& service) {
  return std::string(kServiceRolePrefix) + service.name;
}

/// The container that has the experiment's workspace.
inline SandboxRef ref_to(const Experiment& it) {
  std::map<std::string, std::string> service_images;
  for (const auto& service : it.services) service_images[role_of(service)] = service.image;
  return {.experiment_id = it.id,
          .sandbox = it.sandbox,
          .project_name = it.project_name,
          .project_path = it.project_path,
          .excluded = it.excluded,
          .base_image = it.base_image,
          .snapshot_id = it.snapshot_id,
          .network_mode = it.network_mode,
          .allowed_hosts = it.allowed_hosts,
          .limits = it.limits,
          .idle_limit = it.idle_limit,
          .workspace_path = it.workspace_path,
          .wanted_user = it.wanted_user,
          .is_read_only = it.is_bind_mounted(),
          .keeps_work = it.can_have_patch(),
          .service_images = std::move(service_images),
          .identifier = it.identifier,
          .created_at = it.created_at,
          .expires_at = it.expires_at};
}

/// The container of one of its services. Its whole file system stands for its workspace.
inline SandboxRef ref_to(const Experiment& it, const SideService& service) {
  return {.experiment_id = it.id,
          .role = role_of(service),
          .sandbox = service.container,
          .project_name = it.project_name,
          .base_image = service.image,
          .snapshot_id =
              it.parent_id ? std::optional(part_of_snapshot(it.snapshot_id.value(), service)) : std::nullopt,
          .limits = it.limits,
          .workspace_path = "/",
          .wanted_user = service.user.empty() ? std::nullopt : std::optional(service.user),
          .created_at = it.created_at,
          .beside = it.sandbox.value().container_id};
}

/// The container that a job runs in.
inline SandboxRef ref_to(const Experiment& it, const Job& job) {
  return job.service.empty() ? ref_to(it) : ref_to(it, it.service(job.service));
}

}  // namespace sandbox

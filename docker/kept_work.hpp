#pragma once

#include "docker/hardening.hpp"

// `docker container prune` removes a stopped sandbox, but not a named volume. So each experiment that can
// have a patch gets one, to which its guest copies the files that no server has saved.
namespace sandbox::docker {

std::string work_volume_name(const SandboxRef& ref);

/// Makes the volume, and mounts it in this request for the experiment's container.
void add_work_volume(Engine& engine, const SandboxRef& ref, Json& request,
                     std::vector<std::string>& warnings);

/// As `Backend::read_kept_work`. The container that serves the volume runs nothing but the guest.
void read_work_volume(Engine& engine, const SandboxRef& ref,
                      const std::function<void(const KeptWork&)>& read);

}  // namespace sandbox::docker

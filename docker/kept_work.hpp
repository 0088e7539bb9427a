#pragma once

#include "docker/hardening.hpp"

// `docker container prune` removes a stopped sandbox, but not a named volume. So each experiment that can
// have a patch gets one, to which its guest copies the files that no server has saved.
namespace sandbox::docker {

std::string work_volume_name(const SandboxRef& ref);

/// Makes the volume, and mounts it in this request for the experiment's container.
void add_work_volume(Engine& engine, const SandboxRef& ref, const std::string& instance, Json& request,
                     std::vector<std::string>& warnings);

/// Nothing if the engine could not tell.
std::optional<std::int64_t> measure_work_volume(Engine& engine, const SandboxRef& ref);

/// As `Backend::read_kept_work`. The container that serves the volume runs nothing but the guest, which
/// `start` is to start and greet.
void read_work_volume(Engine& engine, const SandboxRef& ref, const std::string& instance,
                      const std::function<std::shared_ptr<Guest>(const SandboxRef&)>& start,
                      const std::function<void(const KeptWork&)>& read);

}  // namespace sandbox::docker

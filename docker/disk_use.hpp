#pragma once

#include "docker/engine.hpp"

namespace sandbox::docker {

/// As `Backend::measure_disk`.
std::optional<DiskUse> measure_disk(Engine& engine, const SandboxRef& ref, bool with_volumes);

}  // namespace sandbox::docker

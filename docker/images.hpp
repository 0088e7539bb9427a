#pragma once

#include "core/base/progress.hpp"
#include "docker/engine.hpp"

namespace sandbox::docker {

/// Nothing if the engine does not have the image.
std::optional<Json> inspect_image(Engine& engine, const std::string& image);

/// Sends the login that the user has for its registry, if any.
/// Throws INVALID_IMAGE if the registry refuses or takes longer than `timeout`.
void pull_image(Engine& engine, const std::string& image, std::chrono::seconds timeout,
                const ProgressSink& progress);

/// Builds it from the settings' Dockerfile, else from `usual_dockerfile`, and pulls it if that fails. Each
/// gets the whole `timeout`. Throws INVALID_IMAGE with both causes.
void build_or_pull_image(Engine& engine, const std::string& image, std::string_view usual_dockerfile,
                         std::chrono::seconds timeout, const ProgressSink& progress);

}  // namespace sandbox::docker

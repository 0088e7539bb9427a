#pragma once

#include "core/base/progress.hpp"
#include "docker/engine.hpp"

namespace sandbox::docker {

/// Nothing if the engine does not have the image.
std::optional<Json> inspect_image(Engine& engine, const std::string& image);

/// Sends the login that the user has for its registry, if any.
/// Throws INVALID_IMAGE if the registry refuses or takes longer than the settings allow.
void pull_image(Engine& engine, const std::string& image, const ProgressSink& progress);

/// Builds it from the settings' Dockerfile, else from `usual_dockerfile`, and pulls it if that fails. Each
/// gets the whole time. Throws INVALID_IMAGE with both causes.
void build_or_pull_image(Engine& engine, const std::string& image, std::string_view usual_dockerfile,
                         const ProgressSink& progress);

}  // namespace sandbox::docker

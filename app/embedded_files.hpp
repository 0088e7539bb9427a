#pragma once

#include "docker/docker_backend.hpp"

namespace sandbox::app {

docker::GuestProgram embedded_guest();

/// The text of `docker/sandbox.Dockerfile`.
std::string_view embedded_dockerfile();

}  // namespace sandbox::app

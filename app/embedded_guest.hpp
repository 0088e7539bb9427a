#pragma once

#include "docker/docker_backend.hpp"

namespace sandbox::app {

docker::GuestProgram embedded_guest();

}  // namespace sandbox::app

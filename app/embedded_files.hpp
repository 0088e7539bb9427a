#pragma once

#include "core/backend/confinement.hpp"

namespace sandbox::app {

GuestPrograms embedded_guests();

/// The text of `docker/sandbox.Dockerfile`.
std::string_view embedded_dockerfile();

}  // namespace sandbox::app

#pragma once

#include "core/backend/backend.hpp"
#include "core/backend/confinement.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::host {

/// Sandboxes on bubblewrap, with no daemon, no image and no root. It runs nothing until it is used.
std::unique_ptr<Backend> make_backend(const Settings& settings, GuestPrograms guests, net::IoThread& io);

}  // namespace sandbox::host

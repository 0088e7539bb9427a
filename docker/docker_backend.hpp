#pragma once

#include "core/backend/backend.hpp"
#include "core/backend/confinement.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::docker {

/// Touches no engine until it is used. It labels what it makes with `instance`. `dockerfile` is the text from
/// which the runs' image is built, unless the settings name a file.
std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestPrograms guests,
                                      std::string_view dockerfile, net::IoThread& io);

}  // namespace sandbox::docker

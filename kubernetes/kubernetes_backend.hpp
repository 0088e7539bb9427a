#pragma once

#include "core/backend.hpp"
#include "core/confinement.hpp"
#include "net/io_thread.hpp"

namespace sandbox::kubernetes {

/// One pod for each sandbox. Touches no cluster until it is used. It labels what it makes with `instance`.
std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestPrograms guests,
                                      net::IoThread& io);

}  // namespace sandbox::kubernetes

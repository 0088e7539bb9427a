#pragma once

#include "core/backend.hpp"
#include "net/io_thread.hpp"

namespace sandbox::docker {

/// The guest's executable, and the architecture that it runs on in Docker's spelling.
struct GuestProgram {
  std::string_view bytes;
  std::string_view architecture;
};

/// Touches no engine until it is used. It labels what it makes with `instance`, and sees nothing else.
std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestProgram guest,
                                      net::IoThread& io);

}  // namespace sandbox::docker

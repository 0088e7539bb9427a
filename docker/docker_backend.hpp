#pragma once

#include "core/backend.hpp"
#include "net/io_thread.hpp"

namespace sandbox::docker {

/// The guest's executable, and the architecture that it runs on in Docker's spelling.
struct GuestProgram {
  std::string_view bytes;
  std::string_view architecture;
};

/// Touches no engine until it is used. It labels what it makes with `instance`. `dockerfile` is the text from
/// which the runs' image is built, unless the settings name a file.
std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestProgram guest,
                                      std::string_view dockerfile, net::IoThread& io);

}  // namespace sandbox::docker

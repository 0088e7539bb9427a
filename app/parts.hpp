#pragma once

#include "core/backend/backend.hpp"
#include "net/transport/io_thread.hpp"
#include "store/schema.hpp"

namespace sandbox::app {

/// The store and the backend, wired together. Making them touches no engine.
struct Parts {
  explicit Parts(const Settings& settings);

  net::IoThread io;
  store::StateDirectory state;
  std::shared_ptr<store::Database> database;
  std::unique_ptr<Backend> backend;
};

}  // namespace sandbox::app

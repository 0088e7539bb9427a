#pragma once

#include "app/embedded_files.hpp"
#include "store/schema.hpp"

namespace sandbox::app {

/// The store and the backend, wired together. Making them touches no engine.
struct Parts {
  explicit Parts(const Settings& settings)
      : state(settings.state_dir),
        database(store::open_database(state)),
        backend(docker::make_backend(settings, settings.instance_id.value_or(store::instance_id(*database)),
                                     embedded_guest(), embedded_dockerfile(), io)) {}

  net::IoThread io;
  store::StateDirectory state;
  std::shared_ptr<store::Database> database;
  std::unique_ptr<Backend> backend;
};

}  // namespace sandbox::app

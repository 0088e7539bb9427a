#pragma once

#include "actors/service.hpp"
#include "app/backends.hpp"
#include "core/backend/backend.hpp"
#include "net/transport/io_thread.hpp"
#include "store/schema.hpp"

namespace sandbox::app {

/// The store and the backend, wired together. Making them touches no engine.
struct Parts {
  explicit Parts(const Settings& settings)
      : state(settings.state_dir), database(store::open_database(state)) {
    backend = make_backend(settings, settings.instance_id.value_or(store::instance_id(*database)), io);
  }

  net::IoThread io;
  store::StateDirectory state;
  std::shared_ptr<store::Database> database;
  std::unique_ptr<Backend> backend;
};

/// The actors, at work on those parts.
struct Running : Parts {
  explicit Running(const Settings& settings, bool keeps_house = true)
      : Parts(settings),
        service({settings, state, *database, *backend, actors::Scheduling::threads, keeps_house}) {}

  actors::Service service;
};

}  // namespace sandbox::app

#pragma once

#include "core/backend/backend.hpp"
#include "core/model/settings.hpp"
#include "store/database.hpp"
#include "store/files/state_directory.hpp"

namespace sandbox::actors {

/// With `manual`, nothing runs and no time passes until a test says so.
enum class Scheduling { threads, manual };

/// What the actors work with. All of it must outlive them.
struct Context {
  const Settings& settings;
  store::StateDirectory& state;
  /// For the persistence actor alone.
  store::Database& database;
  /// Only the Docker-client actor calls it. Others may ask which parts it has.
  Backend& backend;
  Scheduling scheduling = Scheduling::threads;
  /// False for a command that ends soon: then nothing is swept or reaped unless it asks.
  bool keeps_house = true;
};

}  // namespace sandbox::actors

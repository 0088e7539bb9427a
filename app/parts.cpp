#include "app/parts.hpp"

#include "app/backends.hpp"

namespace sandbox::app {

Parts::Parts(const Settings& settings) : state(settings.state_dir), database(store::open_database(state)) {
  backend = make_backend(settings, settings.instance_id.value_or(store::instance_id(*database)), io);
}

}  // namespace sandbox::app

#include "app/parts.hpp"

#include "app/embedded_files.hpp"
#include "docker/docker_backend.hpp"
#include "kubernetes/kubernetes_backend.hpp"

namespace sandbox::app {

Parts::Parts(const Settings& settings) : state(settings.state_dir), database(store::open_database(state)) {
  const auto instance = settings.instance_id.value_or(store::instance_id(*database));
  backend = settings.backend == BackendKind::kubernetes
                ? kubernetes::make_backend(settings, instance, embedded_guests(), io)
                : docker::make_backend(settings, instance, embedded_guests(), embedded_dockerfile(), io);
}

}  // namespace sandbox::app

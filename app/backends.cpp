#include "app/backends.hpp"

#include <algorithm>

#include "app/embedded_files.hpp"
#include "app/settings/cluster_variables.hpp"
#include "backends/host/beside_engine.hpp"
#include "backends/host/host_backend.hpp"
#include "backends/kubernetes/kubernetes_backend.hpp"
#include "docker/docker_backend.hpp"
#include "docker/endpoints.hpp"

namespace sandbox::app {
namespace {

struct KnownBackend {
  using Reader = void(Variables& variables, Variables& shared, Settings& settings);

  /// Its value of `SANDBOX_MCP_BACKEND`.
  std::string_view name;
  BackendTraits traits;
  std::unique_ptr<Backend> (*make)(const Settings&, const std::string& instance, net::IoThread&) = nullptr;

  // The rest may be left out.
  /// Runs whichever backend is chosen, so that its variables never count as misspelt.
  Reader* read = nullptr;
  /// Runs if this one is chosen.
  Reader* fit = nullptr;
  /// Where it will look for its engine.
  std::vector<std::string> (*candidate_hosts)(const Settings&) = nullptr;
};

constexpr std::array kBackends{
    KnownBackend{.name = "docker",
                 .make =
                     [](const Settings& settings, const std::string& instance, net::IoThread& io) {
                       return docker::make_backend(settings, instance, embedded_guests(),
                                                   embedded_dockerfile(), io);
                     },
                 .candidate_hosts = docker::candidate_hosts},
    KnownBackend{.name = "kubernetes",
                 .traits = kubernetes::kTraits,
                 .make =
                     [](const Settings& settings, const std::string& instance, net::IoThread& io) {
                       return kubernetes::make_backend(settings, instance, embedded_guests(), io);
                     },
                 .read = read_cluster,
                 .fit = fit_to_cluster},
#ifdef __linux__
    KnownBackend{
        .name = kHostImage,
        .make = [](const Settings& settings, const std::string& /*instance*/,
                   net::IoThread& io) { return host::make_backend(settings, embedded_guests(), io); }},
#endif
};

const KnownBackend& backend_of(const Settings& settings) {
  const auto index =
      std::ranges::find(kBackends, settings.backend_name, &KnownBackend::name) - kBackends.begin();
  return kBackends.at(static_cast<std::size_t>(index));
}

}  // namespace

void read_backend(Variables& variables, Variables& shared, Settings& settings) {
  std::vector<std::string> names(kBackends.size());
  std::ranges::transform(kBackends, names.begin(), &KnownBackend::name);
  shared.read_choice("SANDBOX_BACKEND", settings.backend_name, names);
  variables.read_choice("BACKEND", settings.backend_name, names);
  for (const auto& backend : kBackends) {
    if (backend.read != nullptr) backend.read(variables, shared, settings);
  }
  const auto& chosen = backend_of(settings);
  settings.backend = chosen.traits;
  if (chosen.fit != nullptr) chosen.fit(variables, shared, settings);
}

std::unique_ptr<Backend> make_backend(const Settings& settings, const std::string& instance,
                                      net::IoThread& io) {
  auto chosen = backend_of(settings).make(settings, instance, io);
#ifdef __linux__
  if (!settings.host.is_only_choice)
    return host::beside_engine(host::make_backend(settings, embedded_guests(), io), std::move(chosen));
#endif
  return chosen;
}

std::optional<std::string> expected_host(const Settings& settings) {
  const auto list = backend_of(settings).candidate_hosts;
  const auto hosts = list != nullptr ? list(settings) : std::vector<std::string>();
  return hosts.size() == 1 ? std::optional(hosts.front()) : std::nullopt;
}

}  // namespace sandbox::app

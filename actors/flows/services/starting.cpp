#include "actors/flows/services/starting.hpp"

#include <fmt/format.h>

#include "actors/flows/images.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/services/readiness.hpp"
#include "project/environment/service_files.hpp"
#include "store/tables/experiments.hpp"

namespace sandbox::actors {
namespace {

class ServiceStarter {
 public:
  ServiceStarter(Actor& self, const ExperimentAddress& owner, Experiment& experiment, const Caller& caller)
      : self_(self), owner_(owner), experiment_(experiment), caller_(caller) {}

  Task<> run() {
    for (auto& service : experiment_.services) {
      const auto started = co_await result_of(start(service));
      if (started) continue;
      service.status = ServiceStatus::ended;
      service.failure =
          fmt::format("The service {} was not started. {}", service.name, started.error().message);
    }
    for (auto& service : experiment_.services) {
      co_await settle(service);
      if (!service.failure.empty()) experiment_.warnings.push_back(service.failure);
    }
  }

 private:
  Task<> settle(SideService& service) {
    if (service.status == ServiceStatus::starting)
      co_await await_service(self_, experiment_, service, caller_);
  }

  Task<> start(SideService& service) {
    if (caller_.cancellation.stop_requested())
      throw Error(ErrorCode::experiment_destroyed, "It was cancelled.");
    caller_.report("Starting the service " + service.name);
    const bool is_copy = experiment_.parent_id.has_value();
    if (!is_copy) service.status = ServiceStatus::starting;
    if (!is_copy) co_await ensure_image(self_, experiment_, service.image, caller_);
    const auto made = co_await self_.ask_engine(CreateSandbox{{.ref = ref_to(experiment_, service),
                                                               .service = service,
                                                               .progress = caller_.on_progress,
                                                               .cancellation = caller_.cancellation}});
    service.container = made.sandbox;
    service.user = made.sandbox.user;
    if (!co_await self_.offload([guest = made.guest] { return guest->keeps_to_loopback(); })) {
      experiment_.warnings.push_back(fmt::format(
          "The service {} can reach whatever the sandbox's network mode allows. To keep it from that takes "
          "Linux 5.14 or later, with seccomp's notifications free for use.",
          service.name));
    }
    settle_with_image(service, made.entrypoint);
    co_await self_.write_store(store::update_experiment, experiment_);
    if (!is_copy) {
      const auto fill = [mounts = service.mounts, guest = made.guest, &settings = self_.settings()](
                            Guest& sandbox) { environment::copy_mounts(mounts, sandbox, *guest, settings); };
      co_await in_sandbox(self_, experiment_, fill);
    }
    co_await wake_service(self_, experiment_, service);
    // Such as one that seeds a database: the copied data has its work.
    if (service.status == ServiceStatus::ended) co_return;
    for (auto& other : experiment_.services) {
      if (std::ranges::count(service.depends_on, other.name) > 0) co_await settle(other);
    }
    const auto job = plan_service_job(service, experiment_);
    co_await self_.ask(owner_, RunDuringCreation{experiment_, job, true});
    service.job_id = job.id;
    co_await self_.write_store(store::update_experiment, experiment_);
  }

  Actor& self_;
  const ExperimentAddress& owner_;
  Experiment& experiment_;
  const Caller& caller_;
};

}  // namespace

Task<> start_services(Actor& self, const ExperimentAddress& owner, Experiment& experiment,
                      const Caller& caller) {
  co_await ServiceStarter(self, owner, experiment, caller).run();
}

Task<bool> wake_service(Actor& self, const Experiment& experiment, const SideService& service) {
  const auto connection = co_await self.ask_engine(Connect{ref_to(experiment, service)});
  const auto meet = [all = experiment.services, service, guest = connection.guest](Guest& sandbox) {
    sandbox.meet_services(all, nullptr);
    guest->meet_services(all, &service);
  };
  co_await in_sandbox(self, experiment, meet, IfStopped::fail);
  co_return connection.restarted_after.has_value();
}

}  // namespace sandbox::actors

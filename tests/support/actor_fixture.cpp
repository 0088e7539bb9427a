#include "tests/support/actor_fixture.hpp"

#include <caf/scheduler/test_coordinator.hpp>

#include "actors/framework/runtime.hpp"
#include "store/schema.hpp"

namespace sandbox::testing {
namespace {

using namespace actors;

caf::scheduler::test_coordinator& scheduler_of(Service& service) {
  return dynamic_cast<caf::scheduler::test_coordinator&>(service.runtime().system().scheduler());
}

}  // namespace

FakeServer::FakeServer(const Settings& settings, Backend& backend)
    : state_(settings.state_dir),
      database_(store::open_database(state_)),
      service_({settings, state_, *database_, backend, Scheduling::manual}) {
  run();
}

FakeServer::~FakeServer() {
  Runtime::kill(service_.runtime().persistence());
  Runtime::kill(service_.runtime().store_reader());
  Runtime::kill(service_.runtime().registry());
  run();
}

void FakeServer::run(std::size_t steps) { scheduler_of(service_).run(steps); }

void FakeServer::pass(std::chrono::milliseconds time) {
  // In steps, so that a timer which sets another fires in the same passage.
  for (run(); time > 0ms; time -= 50ms) {
    scheduler_of(service_).advance_time(std::min(time, 50ms));
    run();
  }
}

void FakeServer::kill(const std::string& actor_id) {
  auto& runtime = service_.runtime();
  if (actor_id == "persistence") {
    Runtime::kill(runtime.persistence());
  } else if (actor_id == "docker_client") {
    Runtime::kill(runtime.docker_client());
  } else if (actor_id == "run_manager") {
    send(runtime.registry(), ResolveRunManager{},
         Reply<RunManagerAddress>([](auto found) { Runtime::kill(found.value()); }));
  } else {
    send(runtime.registry(), Resolve{actor_id},
         Reply<ExperimentAddress>([](auto found) { Runtime::kill(found.value()); }));
  }
  run();
}

std::optional<ActorView> FakeServer::actor(const std::string& actor_id) {
  for (auto& view : call(DescribeActors{}).value()) {
    if (view.identity.id == actor_id) return std::move(view);
  }
  return std::nullopt;
}

ActorFixture::ActorFixture() {
  settings.warm_sandboxes = 0;
  settings.home = folder / "home";
  settings.state_dir = folder / "state";
  settings.runs = {.image = settings.default_base_image,
                   .limits = settings.default_limits,
                   .artifacts_dir = folder / "runs"};
  restart_server();
}

void ActorFixture::restart_server() {
  server.reset();
  server = std::make_unique<FakeServer>(settings, backend);
}

std::string ActorFixture::create(ExperimentWish wish) {
  const auto created = server->call(CreateExperiment{std::move(wish)}).value();
  REQUIRE(name_of(created.experiment.status) == "READY");
  return created.experiment.id;
}

Answer<Job> ActorFixture::execute(const std::string& id, const std::string& command, Caller caller) {
  return server->call(Execute{{.command = command}, id}, std::move(caller));
}

std::string ActorFixture::start(const std::string& id, const std::string& command) {
  return server->call(Execute{{.command = command}, id, true}).value().id;
}

Job ActorFixture::job(const std::string& job_id) { return server->call(QueryJob{job_id}).value(); }

void ActorFixture::exit(const std::string& id, int code, std::size_t index) {
  command(id, index).exit(code);
  server->run();
}

Strings ActorFixture::history(const std::string& id) {
  const auto stored = server->call(ReadHistory{id}).value();
  Strings statuses;
  for (const auto& transition : stored.transitions) statuses.push_back(name_of(transition.to));
  return statuses;
}

}  // namespace sandbox::testing
